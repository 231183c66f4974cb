#include "core/linalg/decompose.h"

#include <algorithm>
#include <complex>
#include <vector>

#define LAPACK_COMPLEX_CPP
#define HAVE_LAPACK_CONFIG_H
#include <cblas.h>
#include <lapacke.h>

#include "core/error.h"
#include "core/random.h"

// Only OpenBLAS's threaded builds have it.
extern "C" [[gnu::weak]] int blas_thread_shutdown_();  // NOLINT(readability-identifier-naming)

namespace eigenwatch {
namespace {

// OpenBLAS rounds differently on each thread count, and a model must not depend on it. Its idle threads would
// spin through a small job.
[[maybe_unused]] const bool kSingleThreaded = [] {
  openblas_set_num_threads(1);
  return blas_thread_shutdown_ == nullptr || blas_thread_shutdown_() == 0;
}();

void require_success(lapack_int status, const char* step) {
  if (status != 0) throw Error("the {} failed (LAPACK status {})", step, status);
}

void fold(Matrix& root, Matrix& rows, Index triangular_rows) {
  const auto width = static_cast<lapack_int>(root.cols());
  const auto height = static_cast<lapack_int>(rows.rows());
  if (height == 0 || width == 0) return;
  const lapack_int block = std::min(width, width < 128 ? 4 : 32);
  Matrix reflectors(block, width);
  Matrix work(block, width);
  require_success(
      LAPACKE_dtpqrt_work(LAPACK_COL_MAJOR, height, width, static_cast<lapack_int>(triangular_rows), block,
                          root.data(), width, rows.data(), height, reflectors.data(), block, work.data()),
      "QR update");
}

}  // namespace

void fold_rows(Matrix& root, Matrix rows) { fold(root, rows, 0); }

void fold_triangle(Matrix& root, Matrix triangle) { fold(root, triangle, triangle.rows()); }

Matrix inverse_from_root(Matrix root) {
  const auto size = static_cast<lapack_int>(root.cols());
  require_success(LAPACKE_dpotri(LAPACK_COL_MAJOR, 'U', size, root.data(), size), "inversion");
  return root.selfadjointView<Eigen::Upper>();
}

Svd svd(Matrix square) {
  const auto size = static_cast<lapack_int>(square.cols());
  Vector values(size);
  Matrix transposed(size, size);
  require_success(LAPACKE_dgesdd(LAPACK_COL_MAJOR, 'O', size, size, square.data(), size, values.data(),
                                 nullptr, 1, transposed.data(), size),
                  "SVD");
  return {values, transposed.transpose()};
}

Eigenpairs lowest_eigenpairs(Matrix symmetric, Index count) {
  const auto size = static_cast<lapack_int>(symmetric.cols());
  Vector values(size);
  Matrix vectors(size, count);
  std::vector<lapack_int> support(2 * count);
  lapack_int found = 0;
  require_success(LAPACKE_dsyevr(LAPACK_COL_MAJOR, 'V', 'I', 'L', size, symmetric.data(), size, 0, 0, 1,
                                 static_cast<lapack_int>(count), 0, &found, values.data(), vectors.data(),
                                 size, support.data()),
                  "eigendecomposition");
  return {values.head(count), std::move(vectors)};
}

Matrix gram(const Matrix& columns) {
  Matrix result(columns.cols(), columns.cols());
  cblas_dsyrk(CblasColMajor, CblasLower, CblasTrans, columns.cols(), columns.rows(), 1, columns.data(),
              columns.rows(), 0, result.data(), result.rows());
  result.triangularView<Eigen::StrictlyUpper>() = result.transpose();
  return result;
}

Matrix product(const Matrix& a, const Matrix& b) {
  Matrix result(a.rows(), b.cols());
  cblas_dgemm(CblasColMajor, CblasNoTrans, CblasNoTrans, a.rows(), b.cols(), a.cols(), 1, a.data(), a.rows(),
              b.data(), b.rows(), 0, result.data(), result.rows());
  return result;
}

Svd leading_svd(const Matrix& square, Index rank, std::uint64_t seed) {
  constexpr Index kSpare = 16;
  constexpr int kPowerSteps = 2;
  Random random(seed);
  Matrix basis = Matrix::NullaryExpr(square.cols(), std::min(rank + kSpare, square.cols()),
                                     [&] { return random.uniform(-1, 1); });
  const Matrix transposed = square.transpose();
  const auto rows = static_cast<lapack_int>(basis.rows());
  const auto columns = static_cast<lapack_int>(basis.cols());
  Vector reflectors(columns);
  for (int step = 0; step < kPowerSteps; ++step) {
    basis = product(transposed, product(square, basis));
    require_success(LAPACKE_dgeqrf(LAPACK_COL_MAJOR, rows, columns, basis.data(), rows, reflectors.data()),
                    "QR");
    require_success(
        LAPACKE_dorgqr(LAPACK_COL_MAJOR, rows, columns, columns, basis.data(), rows, reflectors.data()),
        "QR");
  }
  Matrix small = Matrix::Zero(columns, columns);
  fold_rows(small, product(square, basis));
  const Svd within = svd(std::move(small));
  return {within.values.head(rank), product(basis, within.directions.leftCols(rank))};
}

}  // namespace eigenwatch
