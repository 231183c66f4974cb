#include "core/diagnose/shape.h"

#include <Eigen/Core>
#include <algorithm>
#include <cmath>
#include <numeric>
#include <tuple>
#include <vector>

#include "core/statistics.h"
#include "core/tuning.h"

namespace eigenwatch {
namespace {

constexpr std::size_t kLeastAfter = 3;

// A step or a ramp, beginning at `onset`, fitted to a whitened series.
struct Fit {
  bool ramp = false;
  std::size_t onset = 0;
  double amount = 0;  // of the step, or of the ramp in each sample
  double intercept = 0;
  double gain = -1;  // the sum of squares it explains

  // Its whitened value, `age` samples on: 1 at the onset.
  [[nodiscard]] double unit(double age, double memory) const {
    if (ramp) return age - memory * (age - 1);
    return age == 1 ? 1 : 1 - memory;
  }
};

// Removes the autocorrelation of the residuals, because a least-squares fit needs independent errors.
std::vector<double> whiten(const std::vector<double>& level, double memory) {
  std::vector<double> white(level.size());
  white[0] = (1 - memory) * level[0];
  for (std::size_t t = 1; t < level.size(); ++t) white[t] = level[t] - memory * level[t - 1];
  return white;
}

Fit best_fit(const std::vector<double>& white, double memory, bool ramp, double sign) {
  const auto count = static_cast<double>(white.size());
  const double total = std::accumulate(white.begin(), white.end(), 0.0);
  Fit best{.ramp = ramp};
  double suffix = 0;
  double aged_suffix = 0;  // each value times its age
  double sum = 0;
  double squares = 0;
  for (std::size_t onset = white.size(); onset-- > 0;) {
    suffix += white[onset];
    aged_suffix += suffix;
    const double oldest = best.unit(count - static_cast<double>(onset), memory);
    sum += oldest;
    squares += square(oldest);
    if (onset + kLeastAfter > white.size()) continue;
    const double product =
        ramp ? (1 - memory) * aged_suffix + memory * suffix : (1 - memory) * suffix + memory * white[onset];
    const double centred = onset >= std::size_t{tuning::kLeastBaseline} ? 1 / count : 0;
    const double covariance = product - centred * sum * total;
    const double amount = covariance / (squares - centred * square(sum));
    const double gain = amount * covariance + centred * square(total);
    if (gain > best.gain && amount * sign >= 0)
      best = {ramp, onset, amount, centred * (total - amount * sum), gain};
  }
  return best;
}

double mean_of(const std::vector<double>& values, std::size_t from, std::size_t to) {
  return std::accumulate(&values[from], values.data() + to, 0.0) / static_cast<double>(to - from);
}

// The mean square of the changes, less the few that one step would cause.
double unrest(std::span<const float> change) {
  std::vector<double> squares;
  squares.reserve(change.size());
  for (const float value : change) {
    if (!std::isnan(value)) squares.push_back(square(value));
  }
  if (squares.empty()) return 1;
  for (std::size_t count = std::min<std::size_t>(squares.size() / 3, 2); count > 0; --count)
    squares.erase(std::ranges::max_element(squares));
  return mean_of(squares, 0, squares.size());
}

// Where the changes' variance most likely rose.
std::size_t onset_of_noise(std::span<const float> change) {
  const std::size_t latest = change.size() - kLeastAfter;
  std::size_t best = latest;
  double best_gain = 0;
  double sum = 0;
  double count = 0;
  for (std::size_t onset = change.size(); onset-- > 0;) {
    if (std::isnan(change[onset])) continue;
    sum += square(change[onset]);
    count += 1;
    const double gain = sum > count ? sum - count - count * std::log(sum / count) : 0;
    if (onset <= latest && gain > best_gain) std::tie(best, best_gain) = std::pair(onset, gain);
  }
  return best;
}

// Added noise makes each change undo the one before. A process that swings does not.
Shape scatter_shape(const std::vector<double>& level, std::size_t onset, double memory) {
  std::vector<double> changes;
  double squares = 0;
  double products = 0;
  for (std::size_t t = std::max<std::size_t>(onset, 1); t < level.size(); ++t) {
    const double change = level[t] - level[t - 1];
    squares += square(change);
    products += changes.empty() ? 0 : change * changes.back();
    changes.push_back(change);
  }
  const bool alternates = products < -tuning::kAlternation * squares;
  for (double& change : changes) change = std::abs(change);
  const double usual = 2 * (1 - memory);
  const double typical = std::max(median(changes), 0.7 * std::sqrt(usual));
  const auto edges =
      std::ranges::count_if(changes, [&](double change) { return change > tuning::kSpike * typical; });
  if (edges >= 4)
    return {
        .fault = Fault::kSpike, .onset = onset, .size = std::ranges::max(changes), .is_clear = alternates};
  const double variance = squares / static_cast<double>(changes.size());
  return {.fault = Fault::kNoise,
          .onset = onset,
          .size = std::sqrt(std::max(variance - usual, variance / 4) / 2),
          .is_clear = alternates && changes.size() >= 2 * std::size_t{tuning::kLeastBaseline}};
}

}  // namespace

Shape classify(const Departure& departure) {
  const std::size_t count = departure.level.size();
  const double memory = std::min(departure.memory, tuning::kMostMemory);
  std::vector<double> level(count);
  const auto first_known =
      std::ranges::find_if(departure.level, [](float value) { return !std::isnan(value); });
  if (count < kLeastAfter || first_known == departure.level.end()) return {};
  // A sensor that is far out when it is first known, as after sticking, has stepped there.
  const double unknown = std::abs(*first_known) > tuning::kSpike ? 0 : *first_known;
  for (std::size_t t = 0; t < count; ++t) {
    level[t] = !std::isnan(departure.level[t]) ? departure.level[t] : t > 0 ? level[t - 1] : unknown;
  }
  const std::vector<double> white = whiten(level, memory);
  const Fit step = best_fit(white, memory, false, departure.sign);
  const Fit ramp = best_fit(white, memory, true, departure.sign);
  const Fit& fit = ramp.gain > step.gain - tuning::kDriftEdge * (1 - square(memory)) ? ramp : step;

  // Test whether the shape is significant against the sensor's present scatter.
  const std::size_t noise_onset = onset_of_noise(departure.change);
  std::vector<float> steps;
  for (std::size_t t = std::max<std::size_t>(noise_onset, 1); t < count; ++t)
    steps.push_back(static_cast<float>((level[t] - level[t - 1]) / std::sqrt(2 * (1 - departure.memory))));
  // An offset in a sensor without memory looks like noise in the change view, but not from step to step.
  const bool is_restless =
      std::min(unrest(departure.change.subspan(noise_onset)), unrest(steps)) > tuning::kNoisy;
  const std::size_t from = is_restless ? std::min(fit.onset, noise_onset) : fit.onset;
  double before = 0;
  double after = 0;
  for (std::size_t t = from; t < count; ++t) {
    const double form =
        t < fit.onset ? 0 : fit.amount * fit.unit(static_cast<double>(t - fit.onset + 1), memory);
    before += square(white[t] - fit.intercept);
    after += square(white[t] - fit.intercept - form);
  }
  const bool is_clear =
      static_cast<double>(count - from) * std::log(before / (after + 1e-12)) > tuning::kClearShape;
  if (is_restless && !is_clear && departure.sign == 0) return scatter_shape(level, noise_onset, memory);

  Shape shape{.fault = fit.ramp ? Fault::kDrift : Fault::kBias, .onset = fit.onset, .is_clear = is_clear};
  if (fit.onset > 0)
    shape.baseline = mean_of(level, fit.onset - std::min<std::size_t>(fit.onset, 4), fit.onset);
  shape.size = fit.ramp ? fit.amount * static_cast<double>(count - fit.onset) : fit.amount;
  // An instrument fault adds only its own shape, while a process change leaves the residual unsteady.
  double usual = 0;
  for (std::size_t t = 1; t < from; ++t)
    usual += square(white[t] - fit.intercept) / static_cast<double>(from - 1);
  shape.is_plain =
      after / static_cast<double>(count - from) <
      tuning::kPlain * std::max(usual, 1 - square(memory)) + square(tuning::kPlainShare * shape.size);
  const bool has_jumped = std::abs(fit.amount) > tuning::kSharp * std::sqrt(1 - square(memory)) ||
                          std::abs(departure.change[fit.onset]) > tuning::kSharp;
  const auto is_level = [&](std::size_t first, std::size_t end) {
    const Eigen::Map<const Eigen::ArrayXd> part(&level[first], static_cast<Eigen::Index>(end - first));
    return first == end || std::sqrt((part - part.mean()).square().mean()) <
                               tuning::kLevelSpread + tuning::kLevelShare * std::abs(fit.amount);
  };
  shape.is_sharp =
      !fit.ramp && is_level(fit.onset, count) &&
      is_level(fit.onset - std::min<std::size_t>(fit.onset, 4 * tuning::kLeastBaseline), fit.onset) &&
      shape.is_plain && has_jumped && (white[fit.onset] - fit.intercept) / fit.amount > 0.6;
  return shape;
}

}  // namespace eigenwatch
