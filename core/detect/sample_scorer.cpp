#include "core/detect/sample_scorer.h"

#include <limits>

#include "core/error.h"

namespace eigenwatch {

SampleScorer::SampleScorer(const PreparedMode& prepared)
    : prepared_(&prepared),
      solver_(prepared.views),
      no_past_(prepared.views.unknown_lags()),
      state_{no_past_, Evidence(prepared.views.width())},
      standardized_(prepared.views.width()),
      trusted_(prepared.views.width(), 1),
      counted_(prepared.checked),
      work_(prepared.views.mean.size()),
      complete_(prepared.size()) {
  for (std::size_t i = 0; i < prepared.size(); ++i) {
    if (prepared.model.sensors[i].role == Role::kRetired) retired_.push_back(i);
  }
}

void SampleScorer::restore(State saved) {
  const auto fits = [&](const Floats& channel) { return channel.size() == counted_.size(); };
  if (saved.lags.size() != no_past_.size() || !std::ranges::all_of(saved.evidence.sensor, fits))
    throw Error("the saved scores belong to another model");
  state_ = std::move(saved);
}

float SampleScorer::step(std::span<const double> sample, const SensorSet& excluded) {
  if ((!excluded.empty() || !counted_without_.empty()) && excluded != counted_without_) {
    counted_without_ = excluded;
    counted_ = prepared_->checked;
    std::ranges::fill(trusted_, 1);
    for (const std::size_t sensor : excluded) trusted_[sensor] = counted_[sensor] = 0;
  }
  prepared_->views.standardize(sample, standardized_.data());
  const ViewResiduals residuals = solver_.solve(standardized_.data(), excluded, state_.lags);
  const float score = prepared_->score_charts.weigh(residuals, counted_.data(), state_.evidence);
  residuals_ = residuals;
  return score;
}

float SampleScorer::residual(View view, std::size_t sensor) const {
  const float* standardized = residuals_[view].standardized;
  return standardized == nullptr ? std::numeric_limits<float>::quiet_NaN() : standardized[sensor];
}

std::optional<std::size_t> SampleScorer::jumped() const {
  const Floats& jumps = state_.evidence.sensor[kJumpChannel];
  if (kernels::largest_product(jumps.size(), jumps.data(), counted_.data()) <= 1) return std::nullopt;
  std::size_t worst = 0;
  float largest = 0;
  for (std::size_t i = 0; i < prepared_->size(); ++i) {
    const float size = counted_[i] * std::abs(residual(kChange, i));
    if (size > largest) std::tie(worst, largest) = std::pair(i, size);
  }
  return worst;
}

double SampleScorer::estimate(std::size_t sensor) const {
  return prepared_->views.mean[static_cast<Index>(sensor)] +
         prepared_->unit(sensor) * solver_.level().estimate(sensor);
}

double SampleScorer::spread(std::size_t sensor) const {
  return prepared_->unit(sensor) * solver_.level().deviation(sensor) * prepared_->mode.profiles[sensor].error;
}

PcaStatistics SampleScorer::pca_statistics(std::span<const double> sample) {
  std::ranges::copy(sample, complete_.begin());
  if (kernels::has_nan(sample.size(), sample.data())) {
    for (std::size_t i = 0; i < sample.size(); ++i)
      complete_[i] = is_missing(sample[i]) ? estimate(i) : sample[i];
  }
  // Retired sensors are no longer in the relations, but are still in the PCA.
  if (!retired_.empty()) prepared_->mode.pca.project(complete_, retired_, work_);
  return prepared_->mode.pca.statistics(complete_, work_);
}

}  // namespace eigenwatch
