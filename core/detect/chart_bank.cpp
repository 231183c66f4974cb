#include "core/detect/chart_bank.h"

#include <algorithm>
#include <cmath>

#include "core/error.h"
#include "core/tuning.h"

namespace eigenwatch {
namespace {

// A spike also disturbs this many following changes, which must not count as further jumps.
constexpr int kAfterSpike = 2;

}  // namespace

ChartBank::ChartBank(const PreparedMode& prepared)
    : prepared_(prepared), imputer_(prepared.views.precision[kLevel]), work_(prepared.views.width()) {
  std::vector<const Region*> regions;
  charts_.reserve(prepared.charts.size());
  for (const ChartModel& model : prepared.charts) {
    charts_.emplace_back(model, prepared.views);
    if (model.region) regions.push_back(model.region.get());
  }
  first_local_ = charts_.size() - regions.size();
  if (!regions.empty()) regions_.emplace(std::move(regions));
  evaluated_.reserve(charts_.size());
  state_.last = pair_ = work_;
}

// Windows continue across a stop, a gap or a time in another mode, unless the pause is longer than the
// window.
void ChartBank::skip_pause(Time time) {
  const Duration period = prepared_.model.period;
  const Duration step = elapsed(state_.last_time.value_or(time), time);
  state_.last_time = time;
  if (!is_gap(step, period)) return;
  for (OffsetChart& chart : charts_) {
    if (step / period > chart.model().window.span()) chart.restart();
  }
}

// A missing reading is taken to have moved as the others imply, so that it keeps the offset that it had.
const float* ChartBank::completed(const Input& input, const SensorSet& faulty) {
  if (state_.outlier_samples > 0) --state_.outlier_samples;
  if (input.jumped && state_.outlier_samples == 0)
    std::tie(state_.outlier, state_.outlier_samples) =
        std::pair(*input.jumped, tuning::kLongestSpike + kAfterSpike);
  const bool has_outlier = state_.outlier_samples > kAfterSpike;
  if (input.is_complete && !has_outlier) return input.standardized;
  std::transform(input.standardized, input.standardized + work_.size(), state_.last.begin(), work_.begin(),
                 std::minus());
  if (has_outlier) work_[state_.outlier] = std::nanf("");
  imputer_.solve(work_.data(), faulty);
  imputer_.fill(work_.data());
  kernels::add(work_.size(), work_.data(), state_.last.data(), work_.data());
  return work_.data();
}

void ChartBank::offer(OffsetChart& chart, const Input& input, const SensorSet& faulty) {
  if (!chart.add(pair_.data(), 2, input.number - 1)) return;
  const bool learns = chart.is_variance_due() && input.is_normal;
  if (chart.kind() == Chart::kInstant && !input.needs_instant_chart) return;
  chart.evaluate(faulty, is_difference(chart.kind()) ? 1 : ageing());
  if (learns) chart.learn_variance();
  evaluated_.push_back(&chart);
}

std::span<OffsetChart* const> ChartBank::add(const Input& input, const SensorSet& faulty) {
  if (charts_.empty()) return {};
  newest_ = input.number;
  skip_pause(input.time);
  const float* sample = completed(input, faulty);
  state_.has_half = !state_.has_half;
  if (!state_.has_half) kernels::add(work_.size(), sample, state_.last.data(), pair_.data());
  kernels::add(work_.size(), sample, nullptr, state_.last.data());
  if (state_.has_half) return {};
  evaluated_.clear();
  for (std::size_t c = 0; c < first_local_; ++c) offer(charts_[c], input, faulty);
  if (regions_) {
    state_.region = regions_->find(state_.last.data(), faulty);
    offer(charts_[first_local_ + state_.region], input, faulty);
  }
  return evaluated_;
}

void ChartBank::restart() {
  for (OffsetChart& chart : charts_) chart.restart();
  state_.has_half = false;
}

void ChartBank::distrust(std::size_t sensor, SampleNumber before, SampleNumber length) {
  if (prepared_.unit(sensor) == 0) return;
  for (OffsetChart& chart : charts_) {
    if (4 * length > chart.model().window.recent_samples()) chart.distrust(sensor, before);
  }
}

OffsetChart* ChartBank::find(Chart kind) {
  if (kind == Chart::kLocal) return regions_ ? &charts_[first_local_ + state_.region] : nullptr;
  const auto found = std::ranges::find(charts_, kind, &OffsetChart::kind);
  return found == charts_.end() ? nullptr : &*found;
}

float ageing(const Model& model, std::optional<Time> time, SampleNumber watched) {
  auto samples = static_cast<double>(watched);
  if (model.period > Duration::zero() && time)
    samples = to_seconds(elapsed(model.provenance.to, *time)) / to_seconds(model.period);
  const double age = std::clamp(samples / model.rows(), 0.0, tuning::kOldestAge);
  return std::pow(static_cast<float>(1 + tuning::kAgeingRate * age),
                  static_cast<float>(tuning::kAgeingPower));
}

ChartBank::State ChartBank::state() const {
  State result = state_;
  for (const OffsetChart& chart : charts_) result.charts.push_back(chart.state());
  return result;
}

void ChartBank::restore(State saved) {
  if (saved.charts.size() != charts_.size() || saved.last.size() != work_.size() ||
      first_local_ + saved.region >= charts_.size() + (regions_ ? 0 : 1) || saved.outlier >= work_.size())
    throw Error("the saved charts belong to another model");
  for (std::size_t c = 0; c < charts_.size(); ++c) charts_[c].restore(std::move(saved.charts[c]));
  saved.charts.clear();
  state_ = std::move(saved);
}

void ChartBank::take_over(const ChartBank& other, const Floats& shift) {
  state_ = other.state_;
  state_.region = 0;
  kernels::add(shift.size(), shift.data(), state_.last.data(), state_.last.data());
  for (std::size_t c = 0; c < first_local_; ++c) {
    for (const OffsetChart& old : other.charts_) {
      if (old.kind() != charts_[c].kind() || old.model().window.block != charts_[c].model().window.block)
        continue;
      charts_[c].restore(old.state());
      charts_[c].rebase(shift);
    }
  }
}

}  // namespace eigenwatch
