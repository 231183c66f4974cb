#pragma once

#include <cstdint>

#include "core/linalg/matrix.h"

// The decompositions, from LAPACK: it picks vector code at run time, and Eigen 3.4's fast SVD can return
// wrong answers for repeated singular values.
namespace eigenwatch {

// Replaces the upper-triangular `root` with the R of the QR of [root; rows].
void fold_rows(Matrix& root, Matrix rows);

// As fold_rows, and faster, where the new rows are upper-triangular themselves.
void fold_triangle(Matrix& root, Matrix triangle);

// (RᵀR)⁻¹ for an upper-triangular R of full rank.
Matrix inverse_from_root(Matrix root);

struct Svd {
  Vector values;      // descending
  Matrix directions;  // the right singular vectors, as columns
};

Svd svd(Matrix square);

// The first `rank` singular values and vectors, by a randomized range finder with power steps (Halko,
// Martinsson and Tropp).
Svd leading_svd(const Matrix& square, Index rank, std::uint64_t seed);

struct Eigenpairs {
  Vector values;  // ascending
  Matrix vectors;
};

Eigenpairs lowest_eigenpairs(Matrix symmetric, Index count);

// columnsᵀ·columns.
Matrix gram(const Matrix& columns);

// Like a * b, but through BLAS. Without vector flags, Eigen takes several times as long on large matrices.
Matrix product(const Matrix& a, const Matrix& b);

}  // namespace eigenwatch
