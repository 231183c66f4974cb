#include "core/train/pca_fit.h"

#include <algorithm>

#include "core/error.h"
#include "core/linalg/closed_form.h"
#include "core/linalg/decompose.h"
#include "core/parallel.h"
#include "core/statistics.h"
#include "core/text.h"
#include "core/train/tail_model.h"
#include "core/tuning.h"

namespace eigenwatch {
namespace {

constexpr Index kMostComponentsTried = 100;
constexpr Index kMostRowsTried = 1000;

Matrix standardize(const Pca& pca, const Rows& rows, Span block) {
  return (rows.middleRows(block.first, block.count).rowwise() - pca.mean.transpose()) * pca.gain.asDiagonal();
}

// For 1, 2, … components: the error of reconstructing each held-out reading from the other sensors (Qin
// and Dunia). A sensor that they reconstruct worse than its mean does counts as given its mean.
Vector reconstruction_errors(const Pca& pca, Matrix residual, Index most) {
  const Eigen::ArrayXd by_mean = residual.colwise().squaredNorm();
  Eigen::ArrayXd own_weight = Eigen::ArrayXd::Zero(residual.cols());
  Vector errors(most);
  for (Index component = 0; component < most; ++component) {
    const auto direction = pca.directions.col(component);
    const Vector scores = residual * direction;
    residual.noalias() -= scores * direction.transpose();
    own_weight += direction.array().square();
    const Eigen::ArrayXd error =
        residual.colwise().squaredNorm().transpose().array() / (1 - own_weight).square();
    errors[component] = (own_weight < 0.999).select(error.min(by_mean), by_mean).sum();
  }
  return errors;
}

Index choose_rank(const Pca& pca, const std::vector<Pca>& fits, const Rows& rows,
                  const std::vector<Span>& blocks, const FitOptions& options) {
  const Index most = std::min(pca.rank(), static_cast<Index>(pca.rows) - 2);
  if (options.components) {
    if (*options.components > most) {
      throw Error("{} were requested, but these data support at most {}",
                  count_of(*options.components, "component"), most);
    }
    return *options.components;
  }
  Index count = 1;
  if (options.variance) {
    while (count < most && pca.explained(count) < *options.variance) ++count;
    return count;
  }
  const Index tried = std::min(most, kMostComponentsTried);
  Matrix of_blocks(tried, blocks.size());
  for_each_index(blocks.size(), options.threads, [&](Index b) {
    const Matrix held_out = standardize(fits[b], rows, blocks[b]);
    const auto spread = Eigen::seq(0, Eigen::last, 1 + held_out.rows() / kMostRowsTried);
    of_blocks.col(b) = reconstruction_errors(fits[b], held_out(spread, Eigen::all), tried);
  });
  const Vector errors = of_blocks.rowwise().sum();
  while (errors[count - 1] > tuning::kErrorTolerance * errors.minCoeff() + 1e-12 * errors[0]) ++count;
  return count;
}

}  // namespace

void fit_components(const Rows& rows, const std::vector<Span>& blocks, const Folds& folds,
                    const FitOptions& options, Mode& mode) {
  Pca& pca = mode.pca;
  std::vector<Pca> fits(blocks.size());
  for_each_index(blocks.size() + 1, options.threads, [&](std::size_t b) {
    if (b < blocks.size()) fits[b] = decompose(folds.without(b, b));
    if (b == blocks.size()) pca = decompose(mode.relationships.factors[kLevel]);
  });
  if (pca.rank() == 0) throw Error("no sensor varies in the {} of one mode", count_of(rows.rows(), "row"));
  pca.retain(choose_rank(pca, fits, rows, blocks, options));

  Matrix stabilities(pca.components(), blocks.size());
  std::vector<float> t2(rows.rows());
  std::vector<float> spe(rows.rows());
  for_each_index(blocks.size(), options.threads, [&](Index b) {
    Pca& fit = fits[b];
    stabilities.col(b) = product(pca.directions.transpose(), fit.directions).cwiseAbs().rowwise().maxCoeff();
    fit.retain(std::min(pca.components(), fit.rank()));
    Vector work;
    for (Index row = blocks[b].first; row < blocks[b].end(); ++row) {
      const PcaStatistics statistics =
          fit.statistics({rows.row(row).data(), static_cast<std::size_t>(rows.cols())}, work);
      t2[row] = static_cast<float>(std::min(statistics.t2, 1e12));
      spe[row] = static_cast<float>(std::min(statistics.spe, 1e12));
    }
  });
  mode.stability = stabilities.rowwise().minCoeff().cwiseMin(1.0);
  const Target rate{options.false_alarm_rate / 2};
  const PcaStatistics closed = closed_form_limits(pca, rate.rate);
  // A few extreme rows must not set a limit that nothing will ever reach.
  const auto limit = [&](const std::vector<float>& values, double closed_limit) {
    const double usual = std::max<double>(closed_limit, median(values));
    return std::min(upper_limit(values, rate), tuning::kMostTextbookLimit * usual);
  };
  mode.pca_statistics_limits = {limit(t2, closed.t2), limit(spe, closed.spe)};
}

}  // namespace eigenwatch
