#include "core/linalg/pca.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <utility>

#include "core/linalg/decompose.h"
#include "core/statistics.h"

namespace eigenwatch {
namespace {

constexpr double kRankTolerance = 1e-10;

// Duplicate columns tie for the largest loading, and rounding must not choose between them.
constexpr double kTie = 1e-6;

void fix_sign(Eigen::Ref<Vector> direction) {
  const double largest = direction.cwiseAbs().maxCoeff();
  const auto first = std::find_if(direction.begin(), direction.end(),
                                  [&](double loading) { return std::abs(loading) >= largest - kTie; });
  if (*first < 0) direction = -direction;
}

}  // namespace

double Pca::variance(Index component) const { return square(singular_values[component]) / (rows - 1); }

double Pca::explained(Index count) const {
  return singular_values.head(count).squaredNorm() / singular_values.squaredNorm();
}

Index Pca::rank() const { return (singular_values.array() > kRankTolerance * singular_values[0]).count(); }

double Pca::condition_number() const { return singular_values[0] / singular_values[rank() - 1]; }

void Pca::retain(Index count) { directions.conservativeResize(Eigen::NoChange, count); }

void Pca::project(std::span<double> sample, std::span<const std::size_t> columns, Vector& work) const {
  constexpr int kSweeps = 8;  // one is exact for one column
  for (const std::size_t column : columns) sample[column] = mean[static_cast<Index>(column)];
  work = (Eigen::Map<const Vector>(sample.data(), mean.size()) - mean).cwiseProduct(gain);
  Vector scores = directions.transpose() * work;
  for (int sweep = 0; sweep < kSweeps; ++sweep) {
    for (const std::size_t column : columns) {
      const auto i = static_cast<Index>(column);
      const double step =
          (directions.row(i).dot(scores) - work[i]) / std::max(1 - directions.row(i).squaredNorm(), 0.05);
      work[i] += step;
      scores += step * directions.row(i).transpose();
      sample[column] = mean[i] + work[i] * scale[i];
    }
  }
}

PcaStatistics Pca::statistics(std::span<const double> sample, Vector& work) const {
  work = (Eigen::Map<const Vector>(sample.data(), mean.size()) - mean).cwiseProduct(gain);
  PcaStatistics result;
  for (Index component = 0; component < components(); ++component) {
    const double score = directions.col(component).dot(work);
    result.t2 += square(score) / variance(component);
    work -= score * directions.col(component);
  }
  result.spe = work.squaredNorm();
  return result;
}

Pca standardization(const Factor& factor) {
  Pca pca;
  pca.rows = factor.rows;
  pca.mean = factor.mean();
  const Vector deviation = factor.deviation();
  pca.scale = (deviation.array() > 0).select(deviation, 1.0);
  pca.gain = (deviation.array() > 0).select(pca.scale.cwiseInverse(), 0.0);
  return pca;
}

Pca decompose(const Factor& factor) {
  Pca pca = standardization(factor);
  Svd result = svd(factor.root * pca.gain.asDiagonal());
  pca.singular_values = std::move(result.values);
  pca.directions = std::move(result.directions);
  for (Index component = 0; component < pca.components(); ++component)
    fix_sign(pca.directions.col(component));
  return pca;
}

double subspace_angle(const Pca& one, const Pca& other) {
  const Index shared = std::min(one.components(), other.components());
  const Svd cosines = svd(one.directions.leftCols(shared).transpose() * other.directions.leftCols(shared));
  return std::acos(std::min(cosines.values[shared - 1], 1.0)) * 180 / std::numbers::pi;
}

}  // namespace eigenwatch
