#pragma once

#include <cstdint>

#include "core/linalg/matrix.h"

// On a wide asset a few common causes mostly explain how the sensors move together. The covariance is then
// their part plus each sensor's own noise, and its inverse is a diagonal less a matrix of low rank.
namespace eigenwatch {

constexpr Index kLeastWideSensors = 96;

struct LowRank {
  Vector diagonal;
  Matrix columns;  // the inverse is `diagonal` less columns·columnsᵀ
  double log_volume = 0;
  double weakest = 0;  // the least variance of a cause that is kept, as a multiple of the noise's
};

// Approximates the inverse of the covariance rootᵀ·root by a randomized SVD, given the exact inverse's
// diagonal.
LowRank low_rank_inverse(const Matrix& root, const Vector& exact_diagonal, Index rank,
                         std::uint64_t seed = 1);

// The lowest of a few candidate ranks at which no sensor is estimated much worse than with the exact inverse
// from this many rows. 0 if there is none.
Index sufficient_rank(const Matrix& root, double rows, double calibration_rows);

}  // namespace eigenwatch
