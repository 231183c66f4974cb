#include "core/monitor/detector.h"

#include <limits>

#include "core/reading.h"

namespace eigenwatch {

Detector::Detector(const PreparedModel& model, std::size_t mode, Scope scope)
    : model_(&model),
      mode_(&model.model->modes[mode]),
      prepared_(&model.modes[mode]),
      scope_(scope),
      solver_(views()),
      no_past_(views().unknown_lags()),
      standardized_(views().width()),
      counted_(model.checked),
      shift_(Vector::Zero(views().mean.size())),
      work_(views().mean.size()),
      complete_(views().size()) {}

Trail Detector::fresh_trail() const { return {no_past_, Evidence(views().width())}; }

void Detector::remove_operating_point(const SensorSet& held) {
  const Pca& pca = mode_->pca;
  filled_ = standardized_;
  Reconstruction& level = solver_.level();
  level.solve(standardized_.data(), held);
  level.fill(filled_.data());
  work_ = Eigen::Map<const Eigen::VectorXf>(filled_.data(), work_.size()).cast<double>();
  work_.array() *= views().unit.array() * pca.gain.array();
  shift_.setZero();
  for (const auto& direction : pca.directions.colwise()) shift_ += direction.dot(work_) * direction;
  shift_.array() *= pca.scale.array();
  for (Index i = 0; i < shift_.size(); ++i)
    standardized_[i] -= static_cast<float>(shift_[i] * views().gain[i]);
}

float Detector::step(std::span<const double> sample, const SensorSet& held, Trail& trail) {
  if ((!held.empty() || !counted_without_.empty()) && held != counted_without_) {
    counted_without_ = held;
    counted_ = model_->checked;
    for (const std::size_t sensor : held) counted_[sensor] = 0;
  }
  views().standardize(sample, standardized_.data());
  if (scope_ == Scope::kRelationsOnly) {
    remove_operating_point(held);
    forget_past(trail);  // the projection spreads noise into smooth sensors, so their changes say nothing
  }
  ViewResiduals residuals = solver_.solve(standardized_.data(), held, trail.lags);
  // So far out, the least error in a fitted relation is more than a slow average allows.
  if (scope_ == Scope::kRelationsOnly) residuals[kTrend] = {};
  const float score = prepared_->gauge.weigh(residuals, counted_.data(), trail.evidence);
  residuals_ = residuals;
  return score;
}

float Detector::residual(View view, std::size_t sensor) const {
  const float* standardized = residuals_[view].standardized;
  return standardized == nullptr ? std::numeric_limits<float>::quiet_NaN() : standardized[sensor];
}

std::optional<std::size_t> Detector::lone_outlier() const {
  const Residuals& level = residuals_[kLevel];
  std::size_t worst = 0;
  double largest = 0;
  for (std::size_t sensor = 0; sensor < views().size(); ++sensor) {
    const double size = counted_[sensor] * std::abs(level.standardized[sensor]);
    if (size > largest) std::tie(worst, largest) = std::pair(sensor, size);
  }
  const Limits& limits = mode_->limits;
  const bool lone = largest > limits.clip[kLevel][static_cast<Index>(worst)] &&
                    level.distance - largest * largest < limits.distance_clip[kLevel];
  return lone ? std::optional(worst) : std::nullopt;
}

double Detector::estimate(std::size_t sensor) const {
  const auto i = static_cast<Index>(sensor);
  return views().mean[i] + shift_[i] + views().unit[i] * solver_.level().estimate(sensor);
}

double Detector::spread(std::size_t sensor) const {
  return views().unit[static_cast<Index>(sensor)] * solver_.level().deviation(sensor) *
         mode_->habits[sensor].error;
}

Textbook Detector::textbook(std::span<const double> sample) {
  std::ranges::copy(sample, complete_.begin());
  if (kernels::has_nan(sample.size(), sample.data())) {
    for (std::size_t i = 0; i < sample.size(); ++i)
      complete_[i] = is_missing(sample[i]) ? estimate(i) : sample[i];
  }
  // The relations no longer know these, but the components do.
  if (!model_->retired.empty()) mode_->pca.project(complete_, model_->retired, work_);
  return mode_->pca.statistics(complete_, work_);
}

}  // namespace eigenwatch
