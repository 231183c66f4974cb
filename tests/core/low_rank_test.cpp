#include "core/linalg/low_rank.h"

#include <gtest/gtest.h>

#include "core/linalg/decompose.h"
#include "io/json.h"
#include "store/model_file.h"
#include "tests/support/plant_data.h"

namespace eigenwatch::test {
namespace {

constexpr Index kSensors = 96;
constexpr Index kCauses = 5;

Rows few_causes(std::uint64_t seed, Index rows) {
  const Matrix common = product(gaussian(seed, rows, kCauses), gaussian(99, kCauses, kSensors));
  return common + 0.3 * Matrix(gaussian(seed + 1000, rows, kSensors));
}

Matrix root_of(const Rows& rows) {
  Matrix root = Matrix::Zero(rows.cols(), rows.cols());
  fold_rows(root, rows);
  return root / std::sqrt(rows.rows());
}

TEST(LowRank, TheRandomizedSvdMatchesTheExactOneForAnySeed) {
  const Matrix root = root_of(few_causes(1, 1000));
  const Svd exact = svd(root);
  for (std::uint64_t seed = 1; seed <= 10; ++seed) {
    const Svd leading = leading_svd(root, kCauses, seed);
    for (Index k = 0; k < kCauses; ++k) {
      EXPECT_NEAR(leading.values[k] / exact.values[k], 1, 1e-9) << seed;
      EXPECT_NEAR(std::abs(leading.directions.col(k).dot(exact.directions.col(k))), 1, 1e-9) << seed;
    }
  }
}

TEST(LowRank, EstimatesNewRowsAsWellAsTheExactInverseForAnySeed) {
  const Matrix root = root_of(few_causes(1, 2000));
  const Matrix exact = inverse_from_root(root);
  const Matrix later = few_causes(2, 1000);
  const auto errors = [&](const Matrix& inverse) -> Eigen::ArrayXd {
    return product(later, inverse).colwise().norm().transpose().array() / inverse.diagonal().array();
  };
  const Eigen::ArrayXd exact_errors = errors(exact);
  for (std::uint64_t seed = 1; seed <= 5; ++seed) {
    const LowRank low = low_rank_inverse(root, exact.diagonal(), 8, seed);
    const Matrix inverse = Matrix(low.diagonal.asDiagonal()) - product(low.columns, low.columns.transpose());
    EXPECT_LT((errors(inverse) / exact_errors).maxCoeff(), 1.02) << seed;
  }
}

TEST(LowRank, IsNotUsedWhereSensorsRelateInPairs) {
  Rows rows = gaussian(1, 2000, kSensors);
  rows.rightCols(kSensors / 2) = rows.leftCols(kSensors / 2) + 0.1 * rows.rightCols(kSensors / 2);
  EXPECT_EQ(sufficient_rank(root_of(rows), 2000, 2000), 0);
  EXPECT_EQ(sufficient_rank(root_of(few_causes(1, 2000)), 2000, 2000), 8);
}

TEST(LowRank, AStoredWideModelNamesTheFaultySensorWhateverTheThreadsThatFittedIt) {
  const Rows rows = few_causes(1, 1500);
  const StoredModel stored = encode_model(train(rows));
  ASSERT_EQ(Json::parse(stored.text)["format"], 3);
  FitOptions options;
  options.threads = 3;
  EXPECT_TRUE(encode_model(train(rows, options)).text == stored.text);

  Rows later = few_causes(2, 500);
  later.col(40).tail(100).array() += 2;
  const Outcome outcome = watch(later, prepare(*decode_model(stored.text, "m").model));
  ASSERT_EQ(outcome.alerts().size(), 1) << outcome.story();
  EXPECT_EQ(outcome.alerts()[0].suspects.at(0).sensor, names_for(kSensors)[40]);
  EXPECT_GE(outcome.raised_at(outcome.alerts()[0]), 400);
}

}  // namespace
}  // namespace eigenwatch::test
