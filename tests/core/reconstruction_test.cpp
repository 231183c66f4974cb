#include "core/residual/reconstruction.h"

#include <gmock/gmock.h>
#include <hwy/targets.h>

#include <Eigen/LU>

#include "tests/support/plant_data.h"

namespace eigenwatch::test {
namespace {

// Compares with the regression of each sensor on the trusted others, computed directly from the covariance.
void check_reconstruction(std::uint64_t seed, Index size) {
  const Matrix root = Matrix(gaussian(seed, size, size).triangularView<Eigen::Upper>()) / std::sqrt(size);
  const Matrix covariance = root.transpose() * root + 0.05 * Matrix::Identity(size, size);
  const Precision precision(root, Vector::Constant(size, 0.05));
  const Vector sample = gaussian(seed + 1, 1, size).transpose();
  Floats values = to_floats(sample, 0);
  values[1] = values[size - 1] = NAN;
  Reconstruction reconstruction(precision);
  const Residuals& residuals = reconstruction.solve(values.data(), {3});

  std::vector<Index> trusted;
  for (Index i = 0; i < size - 1; ++i) {
    if (i != 1 && i != 3) trusted.push_back(i);
  }
  const double distance = sample(trusted).dot(covariance(trusted, trusted).inverse() * sample(trusted));
  EXPECT_NEAR(residuals.distance, distance, 1e-4 * distance);
  for (Index i = 0; i < size; i += i < 4 ? 1 : 9) {
    std::vector<Index> others = trusted;
    std::erase(others, i);
    const Vector cross = covariance(others, i);
    const Vector weights = covariance(others, others).inverse() * cross;
    EXPECT_NEAR(reconstruction.estimate(i), weights.dot(sample(others)), 1e-3) << i;
    EXPECT_NEAR(reconstruction.deviation(i), std::sqrt(covariance(i, i) - weights.dot(cross)), 1e-3) << i;
  }
  EXPECT_TRUE(std::isnan(residuals.standardized[1]));
}

TEST(Reconstruction, LeavingSensorsOutIsExactOnEveryInstructionSet) {
  for (const auto target : hwy::SupportedAndGeneratedTargets()) {
    hwy::SetSupportedTargetsForTest(target);
    SCOPED_TRACE(hwy::TargetName(target));
    for (const Index size : {5, 8, 13, 70}) check_reconstruction(size, size);
    const Outcome outcome = watch(with_fault(simulate(2, 200), {.sensor = 4, .size = 1, .start = 100}));
    ASSERT_EQ(outcome.alerts().size(), 1);
    EXPECT_EQ(outcome.alerts()[0].suspects[0].sensor, "PI-102");
  }
  hwy::SetSupportedTargetsForTest(0);
}

}  // namespace
}  // namespace eigenwatch::test
