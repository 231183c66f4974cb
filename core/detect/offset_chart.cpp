#include "core/detect/offset_chart.h"

#include <algorithm>
#include <cmath>

#include "core/error.h"
#include "core/tuning.h"

namespace eigenwatch {

OffsetChart::OffsetChart(const ChartModel& model, const Views& views)
    : model_(&model),
      views_(&views),
      filter_(model.window, views.width()),
      variance_(views.width(), 1),
      pending_(variance_),
      trusted_from_(views.size()),
      per_limit_(views.width()),
      window_(views.width()),
      solver_(*model.precision),
      difference_(views.width()) {
  set_limits();
  solve(window_, {});
}

void OffsetChart::set_limits() {
  const auto share = static_cast<float>(tuning::kVarianceShare);
  as_array(per_limit_) =
      1 / (model_->limit * as_array(model_->spread) * (1 + share * (as_array(variance_) - 1).max(0)).sqrt());
}

void OffsetChart::distrust(std::size_t sensor, SampleNumber before) {
  trusted_from_[sensor] = std::max(trusted_from_[sensor], before);
  all_trusted_from_ = std::max(all_trusted_from_, before);
  pending_[sensor] = std::min(pending_[sensor], variance_[sensor]);
}

void OffsetChart::evaluate(const SensorSet& faulty, float ageing) {
  if (!faulty.empty() || !excluded_.empty()) excluded_ = faulty;
  if (const SampleNumber begin = filter_.begin(); begin < all_trusted_from_) {
    for (std::size_t i = 0; i < trusted_from_.size(); ++i) {
      if (begin < trusted_from_[i] && !contains(faulty, i)) excluded_.push_back(i);
    }
  }
  filter_.compare(window_.data());
  widening_ = filter_.shortness();
  if (!is_difference(kind())) {
    widening_ *= model_->widening(ageing);
    std::ranges::transform(window_, model_->centre, window_.begin(), std::minus());
  }
  solve(window_, excluded_);
  peak_ = kernels::largest_product(per_limit_.size(), residuals_.standardized, per_limit_.data()) / widening_;
}

int OffsetChart::blocks_between_variances() const {
  return std::max(model_->window.recent, model_->window.gap);
}

bool OffsetChart::is_variance_due() const {
  return is_difference(kind()) && filter_.state().blocks % blocks_between_variances() == 0;
}

void OffsetChart::learn_variance() {
  const double interval = blocks_between_variances() * model_->window.block;
  const auto weight = static_cast<float>(interval / std::max(tuning::kVarianceMemory, 4 * interval));
  for (std::size_t i = 0; i < views_->size(); ++i) {
    if (contains(excluded_, i)) continue;
    variance_[i] += weight * (pending_[i] - variance_[i]);
    const float size = residual(i) / (scale(i) * model_->spread[i] * widening_);
    pending_[i] = std::min(size * size, static_cast<float>(tuning::kLargestVariance));
  }
  set_limits();
}

Floats OffsetChart::recent() const {
  Floats result(window_.size());
  filter_.recent(result.data());
  return result;
}

Floats OffsetChart::reference() const {
  Floats result = model_->centre;
  if (is_difference(kind())) filter_.earlier(result.data());
  return result;
}

void OffsetChart::solve(const Floats& vector, const SensorSet& excluded) {
  if (!excluded.empty() || !solved_without_.empty()) solved_without_ = excluded;
  residuals_ = solver_.solve(vector.data(), excluded);
}

void OffsetChart::solve(const Floats& vector, const Floats& reference, const SensorSet& excluded) {
  std::ranges::transform(vector, reference, difference_.begin(), std::minus());
  solve(difference_, excluded);
}

std::optional<std::size_t> OffsetChart::worst() const {
  std::optional<std::size_t> result;
  float largest = 0;
  for (std::size_t i = 0; i < views_->size(); ++i) {
    const float size = std::abs(residual(i));
    if (size > largest && !contains(solved_without_, i)) std::tie(result, largest) = std::pair(i, size);
  }
  return result;
}

float OffsetChart::scale(std::size_t sensor) const {
  const bool is_trusted = !contains(solved_without_, sensor);
  const float own = is_trusted ? residual(sensor) * residual(sensor) : 0;
  const std::size_t out = residuals_.untrusted + (is_trusted ? 1 : 0);
  return student_scale((residuals_.distance - own) * model_->per_distance,
                       views_->related - std::min(out, views_->related));
}

void OffsetChart::restore(State saved) {
  if (saved.variance.size() != variance_.size() || saved.pending.size() != pending_.size() ||
      saved.trusted_from.size() != trusted_from_.size())
    throw Error("the saved state of a chart belongs to another model");
  filter_.restore(std::move(saved.filter));
  widening_ = saved.widening;
  variance_ = std::move(saved.variance);
  pending_ = std::move(saved.pending);
  trusted_from_ = std::move(saved.trusted_from);
  all_trusted_from_ = std::ranges::max(trusted_from_);
  set_limits();
}

}  // namespace eigenwatch
