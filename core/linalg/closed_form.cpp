#include "core/linalg/closed_form.h"

#include <algorithm>
#include <cmath>

#include "core/linalg/distributions.h"
#include "core/statistics.h"

namespace eigenwatch {
namespace {

double spe_limit(const Pca& pca, double rate) {
  double theta1 = 0;
  double theta2 = 0;
  double theta3 = 0;
  for (Index component = pca.components(); component < pca.rank(); ++component) {
    const double variance = pca.variance(component);
    theta1 += variance;
    theta2 += square(variance);
    theta3 += variance * square(variance);
  }
  if (theta1 == 0) return 0;
  // The power transform needs a positive exponent. At this floor it is the logarithm, its limit.
  const double power = std::max(1 - 2 * theta1 * theta3 / (3 * square(theta2)), 1e-6);
  const double spread = normal_limit(rate) * std::sqrt(2 * theta2) * power / theta1;
  return theta1 * std::pow(spread + 1 + theta2 * power * (power - 1) / square(theta1), 1 / power);
}

}  // namespace

PcaStatistics closed_form_limits(const Pca& pca, double rate) {
  const double n = pca.rows;
  const auto k = static_cast<double>(pca.components());
  return {.t2 = k * (n * n - 1) / (n * (n - k)) * fisher_limit(rate, k, n - k), .spe = spe_limit(pca, rate)};
}

}  // namespace eigenwatch
