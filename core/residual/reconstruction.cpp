#include "core/residual/reconstruction.h"

#include <algorithm>
#include <cmath>
#include <limits>

namespace eigenwatch {
namespace {

// Rounding could take an eliminated diagonal entry to zero or below.
constexpr float kLeastDiagonalShare = 1e-6F;

}  // namespace

Reconstruction::Reconstruction(const Precision& precision)
    : precision_(&precision),
      matrix_(precision.symmetric()),
      deviation_(precision.width),
      lost_(precision.width),
      known_(precision.width),
      pull_(precision.width),
      standardized_(precision.width),
      estimates_(precision.width),
      work_(precision.width) {
  eliminate();
}

void Reconstruction::eliminate() {
  const std::size_t width = precision_->width;
  const Floats& full = precision_->diagonal;
  Floats& diagonal = deviation_;
  diagonal = full;
  eliminated_.resize(untrusted_.size() * width);
  for (std::size_t j = 0; j < untrusted_.size(); ++j) {
    const std::size_t sensor = untrusted_[j];
    float* column = &eliminated_[j * width];
    for (std::size_t k = 0; k < j; ++k) work_[k] = root(j, k);
    kernels::combine(width, j, eliminated_.data(), work_.data(), column);
    const float pivot = std::sqrt(std::max(diagonal[sensor], kLeastDiagonalShare * full[sensor]));
    const float* original = precision_->column(sensor);
    for (std::size_t i = 0; i < width; ++i) {
      column[i] = (original[i] - column[i]) * (1 / pivot);
      diagonal[i] -= column[i] * column[i];
    }
    column[sensor] = pivot;
  }
  for (std::size_t j = 0; j < excluded_count_; ++j) diagonal[untrusted_[j]] = 1 / untrusted_variance(j);
  for (std::size_t i = 0; i < width; ++i) {
    const float left = std::max(diagonal[i], kLeastDiagonalShare * full[i]);
    lost_[i] = std::max(1 - left / full[i], 0.0F);
    deviation_[i] = 1 / std::sqrt(left);
  }
}

float Reconstruction::untrusted_variance(std::size_t position) const {
  float variance = 0;
  for (std::size_t j = position; j < untrusted_.size(); ++j) {
    float rest = j == position ? 1 : 0;
    for (std::size_t k = position; k < j; ++k) rest -= root(j, k) * work_[k];
    work_[j] = rest / root(j, j);
    variance += work_[j] * work_[j];
  }
  return variance;
}

void Reconstruction::substitute_back(std::span<float> values) const {
  for (std::size_t j = values.size(); j-- > 0;) {
    for (std::size_t k = j + 1; k < values.size(); ++k) values[j] -= root(k, j) * values[k];
    values[j] /= root(j, j);
  }
}

void Reconstruction::leave_out(const float* sample, const SensorSet& excluded) {
  wanted_ = excluded;
  for (std::size_t i = 0; i < precision_->size; ++i) {
    if (std::isnan(sample[i]) && !contains(excluded, i)) wanted_.push_back(i);
  }
  if (wanted_ == untrusted_ && excluded.size() == excluded_count_) return;
  untrusted_.swap(wanted_);
  excluded_count_ = excluded.size();
  eliminate();
}

Residuals Reconstruction::solve_without(const float* sample, const SensorSet& excluded) {
  const std::size_t width = precision_->width;
  const bool has_missing = kernels::copy_known(width, sample, known_.data());
  const bool is_as_before = !has_missing && excluded.size() == excluded_count_ &&
                            std::ranges::equal(excluded, untrusted_, std::equal_to());
  if (!is_as_before) leave_out(sample, excluded);
  for (const std::size_t sensor : excluded) known_[sensor] = 0;
  kernels::multiply(matrix_, known_.data(), pull_.data());

  const std::size_t count = untrusted_.size();
  if (count > 0) {
    for (std::size_t j = 0; j < count; ++j) {
      float rest = -pull_[untrusted_[j]];
      for (std::size_t k = 0; k < j; ++k) rest -= root(j, k) * estimates_[k];
      estimates_[j] = rest / root(j, j);
    }
    kernels::combine(width, count, eliminated_.data(), estimates_.data(), work_.data());
    kernels::add(width, pull_.data(), work_.data(), pull_.data());
    substitute_back({estimates_.data(), count});
  }
  const Residuals residuals{.standardized = standardized_.data(),
                            .lost = count > 0 ? lost_.data() : nullptr,
                            .distance = kernels::scale_and_dot(width, pull_.data(), deviation_.data(),
                                                               known_.data(), standardized_.data()),
                            .untrusted = count};
  for (std::size_t j = 0; j < count; ++j) {
    const std::size_t sensor = untrusted_[j];
    standardized_[sensor] = (sample[sensor] - estimates_[j]) / deviation_[sensor];
  }
  return residuals;
}

float Reconstruction::estimate(std::size_t sensor) const {
  const auto found = std::ranges::find(untrusted_, sensor);
  if (found != untrusted_.end()) return estimates_[found - untrusted_.begin()];
  return known_[sensor] - standardized_[sensor] * deviation_[sensor];
}

float Reconstruction::deviation(std::size_t sensor) const {
  const std::size_t position = std::ranges::find(untrusted_, sensor) - untrusted_.begin();
  const bool missing = position >= excluded_count_ && position < untrusted_.size();
  return missing ? std::sqrt(untrusted_variance(position)) : deviation_[sensor];
}

void Reconstruction::fill(float* sample) const {
  for (std::size_t j = 0; j < untrusted_.size(); ++j) {
    if (std::isnan(sample[untrusted_[j]])) sample[untrusted_[j]] = estimates_[j];
  }
}

void Reconstruction::draw(std::span<const float> noise, float* sample) const {
  std::ranges::copy(noise, work_.begin());
  substitute_back({work_.data(), untrusted_.size()});
  for (std::size_t j = 0; j < untrusted_.size(); ++j) sample[untrusted_[j]] = estimates_[j] + work_[j];
}

}  // namespace eigenwatch
