#include "core/linalg/low_rank.h"

#include <cmath>

#include "core/linalg/decompose.h"
#include "core/statistics.h"

namespace eigenwatch {
namespace {

constexpr double kMostExtraVariance = 1.1;  // of any sensor's residual: 5% of its spread
constexpr double kLeastOwnShare = 0.25;     // of a sensor's residual variance, that must be its own noise

}  // namespace

LowRank low_rank_inverse(const Matrix& root, const Vector& exact_diagonal, Index rank, std::uint64_t seed) {
  // In units of each sensor's residual, the noise is about the same in every direction.
  const Vector whitening = exact_diagonal.cwiseSqrt();
  const Matrix white = root * whitening.asDiagonal();
  const Svd leading = leading_svd(white, rank, seed);
  const Eigen::ArrayXd variances = leading.values.array().square();
  const double noise = (white.squaredNorm() - variances.sum()) / static_cast<double>(root.cols() - rank);
  const Matrix causes = leading.directions * (variances - noise).max(0.0).sqrt().matrix().asDiagonal();
  const Eigen::ArrayXd own = (white.colwise().squaredNorm().transpose() - causes.rowwise().squaredNorm())
                                 .array()
                                 .max(kLeastOwnShare);

  // Woodbury's identity.
  const Matrix scaled = own.rsqrt().matrix().asDiagonal() * causes;
  Matrix capacitance = Matrix::Identity(rank, rank);
  fold_rows(capacitance, scaled);
  const Vector gain = whitening.array() * own.rsqrt();
  return {.diagonal = gain.cwiseAbs2(),
          .columns =
              gain.asDiagonal() * capacitance.triangularView<Eigen::Upper>().solve<Eigen::OnTheRight>(scaled),
          .log_volume = 2 * (capacitance.diagonal().array().abs().log().sum() - gain.array().log().sum()),
          .weakest = variances[rank - 1] / noise};
}

Index sufficient_rank(const Matrix& root, double rows, double calibration_rows) {
  const Index size = root.cols();
  const auto sensors = static_cast<double>(size);
  if (rows < 2 * sensors) return 0;
  const Vector exact = inverse_from_root(root).diagonal();
  // The exact inverse fits its own rows better, and new rows worse, than the true one would.
  const Eigen::ArrayXd exact_variance = square(rows / (rows - sensors)) / exact.array();
  const double chance_edge = square(1 + std::sqrt(sensors / calibration_rows));  // Marchenko and Pastur
  for (Index rank = 8; 3 * rank <= size; rank += rank < 32 ? 8 : rank < 64 ? 16 : 32) {
    const LowRank inverse = low_rank_inverse(root, exact, rank);
    if (inverse.weakest > 2 * chance_edge) continue;
    const Matrix pulls = root * inverse.diagonal.asDiagonal() -
                         product(product(root, inverse.columns), inverse.columns.transpose());
    const Eigen::ArrayXd diagonal = inverse.diagonal - inverse.columns.rowwise().squaredNorm();
    const Eigen::ArrayXd variance = pulls.colwise().squaredNorm().transpose().array() / diagonal.square();
    if ((variance <= kMostExtraVariance * exact_variance).all()) return rank;
  }
  return 0;
}

}  // namespace eigenwatch
