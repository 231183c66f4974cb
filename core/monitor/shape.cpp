#include "core/monitor/shape.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <vector>

#include "core/statistics.h"

namespace eigenwatch {
namespace {

constexpr std::size_t kLeastBefore = 8;  // samples needed to measure a baseline
constexpr std::size_t kLeastAfter = 3;
constexpr double kSpike = 5;

constexpr double kMostMemory = 0.95;
constexpr double kDriftEdge = 1.5;  // in twice the log-likelihood: a faint step is more often a drift
constexpr double kRealForm = 12;    // in twice the log-likelihood
constexpr double kNoisy = 1.3;      // times the usual variance
constexpr double kSharp = 4;        // standard deviations

// A form, beginning at `onset`, fitted to a whitened series.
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

// Neighbouring residuals are alike, and a least-squares fit needs each to be news.
std::vector<double> whiten(const std::vector<double>& level, double memory) {
  std::vector<double> white(level.size());
  white[0] = (1 - memory) * level[0];
  for (std::size_t t = 1; t < level.size(); ++t) white[t] = level[t] - memory * level[t - 1];
  return white;
}

Fit best_fit(const std::vector<double>& white, double memory, bool ramp, std::size_t latest) {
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
    if (onset > latest) continue;
    const double product =
        ramp ? (1 - memory) * aged_suffix + memory * suffix : (1 - memory) * suffix + memory * white[onset];
    const double centred = onset >= kLeastBefore ? 1 / count : 0;
    const double covariance = product - centred * sum * total;
    const double amount = covariance / (squares - centred * square(sum));
    const double gain = amount * covariance + centred * square(total);
    if (gain > best.gain) best = {ramp, onset, amount, centred * (total - amount * sum), gain};
  }
  return best;
}

double mean_of(const std::vector<double>& values, std::size_t from, std::size_t to) {
  return std::accumulate(&values[from], values.data() + to, 0.0) / static_cast<double>(to - from);
}

// The mean square of the changes, less the few that one step would cause.
double unrest(std::span<const float> change) {
  std::vector<double> squares;
  for (const float value : change) {
    if (!std::isnan(value)) squares.push_back(square(value));
  }
  if (squares.empty()) return 1;
  std::ranges::sort(squares);
  squares.resize(squares.size() - std::min<std::size_t>(squares.size() / 3, 2));
  return mean_of(squares, 0, squares.size());
}

// Where the changes' variance most likely rose.
std::size_t onset_of_noise(std::span<const float> change, std::size_t latest) {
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

Shape scatter_shape(const std::vector<double>& level, std::size_t onset) {
  std::vector<double> sizes(level.begin() + static_cast<std::ptrdiff_t>(onset), level.end());
  const double centre = median(sizes);
  double squares = 0;
  double products = 0;
  for (std::size_t t = 0; t < sizes.size(); ++t) {
    sizes[t] -= centre;
    squares += square(sizes[t]);
    if (t > 0) products += sizes[t] * sizes[t - 1];
  }
  for (double& size : sizes) size = std::abs(size);
  const double typical = std::max(median(sizes), 0.7);
  const auto spikes =
      std::ranges::count_if(sizes, [&](double size) { return size > 1.5 * kSpike * typical; });
  if (spikes >= 2 && typical < 1.5) {
    return {.fault = Fault::kSpike, .onset = onset, .size = std::ranges::max(sizes), .simple = true};
  }
  const double variance = squares / static_cast<double>(sizes.size());
  return {.fault = Fault::kNoise,
          .onset = onset,
          .size = std::sqrt(std::max(variance - 1, variance / 4)),
          .simple = sizes.size() >= kLeastBefore && std::abs(products) < 0.4 * squares};
}

bool swings(const std::vector<double>& level, std::size_t from) {
  constexpr double kFar = 4;
  double squares = 0;
  double products = 0;
  double far_above = 0;
  double far_below = 0;
  for (std::size_t t = from; t < level.size(); ++t) {
    squares += square(level[t]);
    if (t > from) products += level[t] * level[t - 1];
    if (std::abs(level[t]) > kFar) (level[t] > 0 ? far_above : far_below) += square(level[t]);
  }
  return level.size() >= from + 2 * kLeastBefore && products > 0.6 * squares &&
         std::min(far_above, far_below) > 0.1 * squares;
}

}  // namespace

Shape classify(const Departure& departure) {
  const std::size_t count = departure.level.size();
  const double memory = std::min(departure.memory, kMostMemory);
  std::vector<double> level(count);
  const auto first_known =
      std::ranges::find_if(departure.level, [](float value) { return !std::isnan(value); });
  if (count < kLeastAfter || first_known == departure.level.end()) return {.onset = departure.noticed};
  for (std::size_t t = 0; t < count; ++t) {
    level[t] = !std::isnan(departure.level[t]) ? departure.level[t] : t > 0 ? level[t - 1] : *first_known;
  }
  const std::vector<double> white = whiten(level, memory);
  const std::size_t latest = std::min(departure.noticed + 1, count - kLeastAfter);
  const Fit step = best_fit(white, memory, false, latest);
  const Fit ramp = best_fit(white, memory, true, latest);
  const Fit& fit = ramp.gain > step.gain - kDriftEdge * (1 - square(memory)) ? ramp : step;

  // Is the form real, given however much the sensor scatters now?
  const std::size_t from = std::min(fit.onset, departure.noticed);
  double before = 0;
  double after = 0;
  for (std::size_t t = from; t < count; ++t) {
    const double form =
        t < fit.onset ? 0 : fit.amount * fit.unit(static_cast<double>(t - fit.onset + 1), memory);
    before += square(white[t] - fit.intercept);
    after += square(white[t] - fit.intercept - form);
  }
  const auto span = static_cast<double>(count - from);
  const bool real = span * std::log(before / (after + 1e-12)) > kRealForm;
  const std::size_t noise_onset = onset_of_noise(departure.change, latest);
  if (swings(level, from)) return {.onset = from, .swings = true};
  if (!real && (departure.scatter || unrest(departure.change.subspan(noise_onset)) > kNoisy))
    return scatter_shape(level, noise_onset);

  Shape shape{.fault = fit.ramp ? Fault::kDrift : Fault::kBias, .onset = fit.onset};
  if (fit.onset > 0)
    shape.baseline = mean_of(level, fit.onset - std::min<std::size_t>(fit.onset, 4), fit.onset);
  shape.size = fit.ramp ? fit.amount * static_cast<double>(count - fit.onset) : fit.amount;
  shape.simple = real && after / span < (1 - square(memory)) * (4 + square(0.03 * shape.size));
  shape.sharp = !fit.ramp && std::abs(fit.amount) > kSharp * std::sqrt(1 - square(memory)) &&
                white[fit.onset] / fit.amount > 0.6;
  return shape;
}

}  // namespace eigenwatch
