#include "core/linalg/pca.h"

#include <gmock/gmock.h>

#include <Eigen/SVD>

#include "core/linalg/closed_form.h"
#include "core/linalg/decompose.h"
#include "tests/support/plant_data.h"

namespace eigenwatch::test {
namespace {

// The reference SVD: Jacobi's method on all the rows at once, which shares no code with the product.
Eigen::JacobiSVD<Matrix, Eigen::HouseholderQRPreconditioner> batch_svd(const Rows& rows) {
  Matrix scaled = rows.rowwise() - rows.row(0);
  scaled.rowwise() -= scaled.colwise().mean().eval();
  scaled *=
      (std::sqrt(rows.rows() - 1) / scaled.colwise().norm().array()).matrix().asDiagonal().toDenseMatrix();
  return Eigen::JacobiSVD<Matrix, Eigen::HouseholderQRPreconditioner>(scaled, Eigen::ComputeFullV);
}

Rows correlated(std::uint64_t seed, Index rows, Index columns) {
  return gaussian(seed, rows, columns) * gaussian(seed + 1000, columns, columns);
}

Pca pca_of(const Rows& rows) {
  Factor factor(rows.cols());
  factor.add(rows);
  return decompose(factor);
}

TEST(Pca, WindowsOfAnySizeEqualABatchSvd) {
  for (std::uint64_t seed = 0; seed < 20; ++seed) {
    Random random(seed);
    const Rows rows = correlated(seed, static_cast<Index>(random.uniform(20, 700)),
                                 static_cast<Index>(random.uniform(2, 12)));
    Factor factor(rows.cols());
    for (Index first = 0, count = 0; first < rows.rows(); first += count) {
      count = std::min(static_cast<Index>(random.uniform(1, 90)), rows.rows() - first);
      Factor window(rows.cols());
      window.add(rows.middleRows(first, count));
      seed % 2 == 0 ? factor.merge(window) : factor.add(rows.middleRows(first, count));
    }
    const Pca pca = decompose(factor);
    const auto batch = batch_svd(rows);
    EXPECT_LT((pca.singular_values - batch.singularValues()).norm(), 1e-9) << seed;
    EXPECT_LT(
        ((pca.directions.transpose() * batch.matrixV()).diagonal().cwiseAbs().array() - 1).abs().maxCoeff(),
        1e-9)
        << seed;
  }
}

TEST(Pca, KeepsItsDigitsAtExtremeOffsetsAndScales) {
  Rows rows = correlated(1, 1300, 3);
  rows.col(0) = 1e9 + 0.01 * rows.col(0).array();
  rows.col(1) *= 1e-12;
  EXPECT_LT((pca_of(rows).singular_values - batch_svd(rows).singularValues()).norm(), 1e-9);
}

TEST(Pca, SignsAndOrderDoNotDependOnTheOrderOfRows) {
  const Rows rows = correlated(2, 300, 6);
  const Pca pca = pca_of(rows);
  EXPECT_LT((pca.directions - pca_of(rows.colwise().reverse()).directions).norm(), 1e-9);
  EXPECT_LT((pca.directions.transpose() * pca.directions - Matrix::Identity(6, 6)).norm(), 1e-12);
  EXPECT_TRUE(std::is_sorted(pca.singular_values.begin(), pca.singular_values.end(), std::greater()));
  for (const auto& direction : pca.directions.colwise())
    EXPECT_GT(direction.maxCoeff(), -direction.minCoeff());
}

TEST(Pca, RepeatedSingularValuesAreRight) {
  const Matrix rotation = svd(gaussian(3, 30, 30)).directions;
  const Vector values = (Vector(30) << Vector::Constant(20, 5), Vector::Constant(10, 1)).finished();
  EXPECT_LT((svd(values.asDiagonal() * rotation).values - values).norm(), 1e-12);
}

TEST(Pca, ForgettingWeighsOldRowsDown) {
  Factor old(1);
  old.add(Rows::Constant(100, 1, 0));
  old.forget(0.25);
  old.add(Rows::Constant(25, 1, 10));
  EXPECT_DOUBLE_EQ(old.mean()[0], 5);
  EXPECT_NEAR(old.deviation()[0], std::sqrt(50 * 25.0 / 49), 1e-12);
}

TEST(Pca, StatisticsFollowTheirDefinitions) {
  const Rows rows = correlated(4, 200, 5);
  Pca pca = pca_of(rows);
  pca.retain(2);
  const auto batch = batch_svd(rows);
  const Vector sample = 3 * gaussian(5, 1, 5).transpose();
  const Vector scores = batch.matrixV().transpose() * (sample - pca.mean).cwiseQuotient(pca.scale);
  Vector work;
  const PcaStatistics statistics = pca.statistics({sample.data(), 5}, work);
  EXPECT_NEAR(statistics.t2, 199 * scores.cwiseQuotient(batch.singularValues()).head(2).squaredNorm(), 1e-9);
  EXPECT_NEAR(statistics.spe, scores.tail(3).squaredNorm(), 1e-9);
}

TEST(Pca, ClosedFormLimitsMatchSciPy) {
  Pca pca{.rows = 101,
          .singular_values = (Vector(5) << 15, 12, 8, 6, 5).finished(),
          .directions = Matrix::Identity(5, 2)};
  const PcaStatistics limits = closed_form_limits(pca, 0.01);
  EXPECT_NEAR(limits.t2, 9.8464099805, 1e-8);
  EXPECT_NEAR(limits.spe, 5.3362238531, 1e-8);
}

}  // namespace
}  // namespace eigenwatch::test
