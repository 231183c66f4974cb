#include "core/group/innovations.h"

#include <Eigen/Cholesky>
#include <algorithm>
#include <cmath>
#include <map>

#include "core/parallel.h"
#include "core/reading.h"

namespace eigenwatch {
namespace {

constexpr Index kOwnPast = 6;
// In standard deviations. Innovations are clipped to this, so that one plant-wide trip does not link all
// tags.
constexpr double kLargestInnovation = 3;
constexpr std::size_t kLeastDays = 4;

using RowList = std::vector<Index>;

RowList rows_with_past(const TrainingSet& set) {
  RowList rows;
  for (Index row = 0, run = 0; row < set.rows(); ++row) {
    run = set.follows[row] ? run + 1 : 0;
    if (run >= kOwnPast) rows.push_back(row);
  }
  return rows;
}

// The places among `rows` that share a time of day, where there are enough to show what is usual then.
std::vector<RowList> times_of_day(const TrainingSet& set, const RowList& rows, Duration step) {
  if (step == Duration::zero() || step > std::chrono::hours(12)) return {};
  std::map<Duration::rep, RowList> by_slot;
  for (std::size_t place = 0; place < rows.size(); ++place) {
    const Time time = set.times[rows[place]];
    by_slot[(time - std::chrono::floor<std::chrono::days>(time)) / step].push_back(static_cast<Index>(place));
  }
  std::vector<RowList> slots;
  for (auto& [slot, places] : by_slot) {
    if (places.size() >= kLeastDays) slots.push_back(std::move(places));
  }
  return slots;
}

// The residuals of a regression on the tag's own past; 0 where the reading is missing.
Vector autoregression_residuals(Vector readings, const RowList& rows) {
  const Vector known = (!readings.array().isNaN()).cast<double>()(rows);
  const auto first = std::ranges::find_if_not(readings, is_missing);
  if (known.sum() <= 4 * kOwnPast) return Vector::Zero(std::ssize(rows));
  double last = *first;
  for (double& reading : readings) reading = last = is_missing(reading) ? last : reading;

  Matrix lagged(rows.size(), 1 + kOwnPast);
  for (Index place = 0; place < lagged.rows(); ++place)
    lagged.row(place) = readings.segment(rows[place] - kOwnPast, 1 + kOwnPast).array() - last;
  lagged.rowwise() -= known.transpose() * lagged / known.sum();
  lagged.array().colwise() *= known.array();
  const auto past = lagged.leftCols(kOwnPast);
  Matrix squares = past.transpose() * past;
  squares.diagonal() *= 1 + 1e-12;
  Vector residuals =
      lagged.col(kOwnPast) - past * squares.ldlt().solve(past.transpose() * lagged.col(kOwnPast));
  // What is left of a pure ramp or wave is rounding.
  if (!(residuals.norm() > 1e-5 * lagged.col(kOwnPast).norm())) residuals.setZero();
  return residuals;
}

void normalize(Vector& innovations) {
  for (int round = 0; round < 2; ++round) {  // twice, as the largest values inflate the first limit
    const double limit = kLargestInnovation * innovations.norm() / std::sqrt(innovations.size());
    innovations = innovations.cwiseMin(limit).cwiseMax(-limit);
  }
  innovations.array() -= innovations.mean();
  innovations.normalize();
}

}  // namespace

Innovations innovations_of(const TrainingSet& set, Duration step, std::size_t threads) {
  const RowList rows = rows_with_past(set);
  const std::vector<RowList> slots = times_of_day(set, rows, step);
  Innovations result{Matrix(rows.size(), set.columns()), static_cast<double>(rows.size() - slots.size())};
  for_each_index(rows.empty() ? 0 : set.columns(), threads, [&](Index column) {
    Vector own = autoregression_residuals(set.values.col(column), rows);
    const double before = own.norm();
    for (const RowList& slot : slots) own(slot).array() -= own(slot).mean();
    if (own.norm() < 1e-3 * before) own.setZero();
    normalize(own);
    result.columns.col(column) = own;
  });
  return result;
}

}  // namespace eigenwatch
