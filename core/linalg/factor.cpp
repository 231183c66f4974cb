#include "core/linalg/factor.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/linalg/decompose.h"

namespace eigenwatch {
namespace {

constexpr Index kRowsPerFold = 512;  // stays in cache

}  // namespace

Factor::Factor(Index columns)
    : origin(Vector::Zero(columns)), offset(Vector::Zero(columns)), root(Matrix::Zero(columns, columns)) {}

// Moves the mean, and returns the one extra row that accounts for the distance between the two means.
Eigen::RowVectorXd Factor::join(double more_rows, const Vector& their_offset) {
  const Vector between = their_offset - offset;
  const double total = rows + more_rows;
  const double weight = std::sqrt(rows * more_rows / total);
  offset += between * (more_rows / total);
  rows = total;
  return weight * between.transpose();
}

void Factor::add(const Eigen::Ref<const Rows>& window) {
  if (rows == 0 && window.rows() > 0) origin = window.row(0).transpose();
  for (Index first = 0; first < window.rows(); first += kRowsPerFold) {
    const Index count = std::min(kRowsPerFold, window.rows() - first);
    Matrix stacked(count + 1, columns());
    auto centred = stacked.topRows(count);
    centred = window.middleRows(first, count).rowwise() - origin.transpose();
    const Vector window_offset = centred.colwise().mean().transpose();
    centred.rowwise() -= window_offset.transpose();
    stacked.row(count) = join(static_cast<double>(count), window_offset);
    fold_rows(root, std::move(stacked));
  }
}

void Factor::merge(const Factor& other) {
  if (other.rows == 0) return;
  if (rows == 0) {
    *this = other;
    return;
  }
  fold_triangle(root, other.root);
  fold_rows(root, join(other.rows, (other.origin - origin) + other.offset));
}

void Factor::forget(double keep) {
  rows *= keep;
  root *= std::sqrt(keep);
}

Factor Factor::select(const std::vector<Index>& kept_columns) const {
  Factor selected(std::ssize(kept_columns));
  selected.rows = rows;
  selected.origin = origin(kept_columns);
  selected.offset = offset(kept_columns);
  fold_rows(selected.root, root(Eigen::all, kept_columns));
  return selected;
}

Vector Factor::deviation() const {
  return root.colwise().stableNorm().transpose() / std::sqrt(std::max(rows - 1, 1.0));
}

Matrix Factor::covariance_root(const Vector& gain) const {
  return root * (gain / std::sqrt(std::max(rows - 1, 1.0))).asDiagonal();
}

}  // namespace eigenwatch
