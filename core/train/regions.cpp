#include "core/train/regions.h"

#include <algorithm>
#include <cmath>
#include <deque>
#include <numeric>

#include "core/residual/chart_models.h"
#include "core/statistics.h"
#include "core/tuning.h"

namespace eigenwatch {
namespace {

constexpr Index kMostClusteredRows = 2048;
constexpr int kRounds = 6;
constexpr Index kAlternations = 8;  // every other one is held out

using Members = std::vector<Index>;

// A set of regions, with a finder that assigns rows to them.
class Mixture {
 public:
  Mixture(const std::vector<Factor>& factors, const Views& views) {
    std::vector<const Region*> all;
    for (const Factor& factor : factors) all.push_back(&regions_.emplace_back(factor, views));
    finder_.emplace(std::move(all));
  }

  std::size_t find(const float* row) { return finder_->find(row, {}); }

  std::vector<Members> assign(const FloatRows& standardized, const Members& rows) {
    std::vector<Members> result(regions_.size());
    for (const Index row : rows) result[find(standardized.row(row).data())].push_back(row);
    return result;
  }

  // For each sensor, the median size of its residual over these rows, in its standard deviations.
  Vector errors(const FloatRows& standardized, const Members& rows) {
    const std::size_t sensors = regions_.front().precision.size;
    std::vector<std::vector<float>> sizes(sensors);
    const std::vector<Members> parts = assign(standardized, rows);
    for (std::size_t r = 0; r < parts.size(); ++r) {
      Reconstruction solver(regions_[r].precision);
      Floats centred = regions_[r].centre;
      for (const Index row : parts[r]) {
        const float* values = standardized.row(row).data();
        std::transform(values, values + centred.size(), regions_[r].centre.begin(), centred.begin(),
                       std::minus());
        const float* residuals = solver.solve(centred.data(), {}).standardized;
        for (std::size_t i = 0; i < sensors; ++i)
          sizes[i].push_back(std::abs(residuals[i]) * solver.deviation(i));
      }
    }
    return Vector::NullaryExpr(static_cast<Index>(sensors), [&](Index i) { return median(sizes[i]); });
  }

 private:
  std::deque<Region> regions_;
  std::optional<RegionFinder> finder_;
};

// Parts too small to have relations of their own are dropped.
std::vector<Factor> factors_of(const Rows& rows, const std::vector<Members>& parts, std::size_t least) {
  std::vector<Factor> factors;
  for (const Members& part : parts) {
    if (part.size() >= least) factors.emplace_back(rows.cols()).add(Rows(rows(part, Eigen::all)));
  }
  return factors;
}

// Starts from equal slices along the first component, so that it needs no seed.
std::vector<Factor> cluster(const Rows& rows, const FloatRows& standardized, Members members,
                            const Views& views, std::size_t least) {
  const Pca pca = decompose(factors_of(rows, {members}, 0).front());
  const Vector direction = pca.directions.col(0).cwiseProduct(pca.gain).cwiseProduct(views.unit);
  const Eigen::VectorXf position = standardized.leftCols(rows.cols()) * direction.cast<float>();
  std::ranges::stable_sort(members, {}, [&](Index row) { return position[row]; });
  std::vector<Members> parts(tuning::kRegions);
  for (std::size_t i = 0; i < members.size(); ++i)
    parts[i * parts.size() / members.size()].push_back(members[i]);
  std::vector<Factor> factors = factors_of(rows, parts, 0);
  for (int round = 0; round < kRounds; ++round) {
    std::vector<Factor> next = factors_of(rows, Mixture(factors, views).assign(standardized, members), least);
    if (next.empty()) break;
    factors = std::move(next);
  }
  return factors;
}

std::vector<Factor> find_regions(const Rows& rows, const FloatRows& standardized, const Views& views) {
  if (rows.cols() > tuning::kMostSensorsForRegions ||
      rows.rows() < tuning::kRegions * tuning::kLeastRegionRows)
    return {};
  const Index stride = 1 + rows.rows() / kMostClusteredRows;
  Members all;
  std::array<Members, 2> halves;
  for (Index row = 0; row < rows.rows(); row += stride) {
    all.push_back(row);
    halves[row * kAlternations / rows.rows() % 2].push_back(row);
  }
  const std::size_t least = tuning::kLeastRegionRows / stride;
  const Vector whole = Mixture(factors_of(rows, {halves[0]}, 0), views).errors(standardized, halves[1]);
  const Vector local = Mixture(cluster(rows, standardized, halves[0], views, least / 2), views)
                           .errors(standardized, halves[1]);
  std::vector<double> gains;
  for (Index i = 0; i < whole.size(); ++i) {
    if (whole[i] > 0) gains.push_back(local[i] / whole[i]);
  }
  if (gains.empty() || median(gains) > tuning::kCurvatureGain) return {};
  std::vector<Factor> factors = cluster(rows, standardized, all, views, least);
  return factors.size() > 1 ? factors : std::vector<Factor>();
}

}  // namespace

std::vector<std::vector<bool>> fit_regions(const Rows& rows, const FloatRows& standardized,
                                           const Views& views, bool may_add, std::vector<ChartFit>& charts) {
  std::vector<Factor> regions;
  for (const ChartFit& chart : charts) {
    if (chart.chart == Chart::kLocal) regions.push_back(chart.region);
  }
  if (may_add) regions = find_regions(rows, standardized, views);
  if (regions.empty()) return {};
  Members all(rows.rows());
  std::iota(all.begin(), all.end(), 0);
  std::vector<Members> parts = Mixture(regions, views).assign(standardized, all);
  if (may_add) {
    std::erase_if(parts, [](const Members& part) { return std::ssize(part) < tuning::kLeastRegionRows / 2; });
    charts.resize(charts.size() + parts.size(), {.chart = Chart::kLocal,
                                                 .block = usual_window(Chart::kLocal).block,
                                                 .spread = Vector::Ones(rows.cols()),
                                                 .region = Factor(rows.cols())});
  }
  std::vector<std::vector<bool>> members(parts.size(), std::vector<bool>(rows.rows()));
  for (std::size_t r = 0; r < parts.size(); ++r) {
    charts[charts.size() - parts.size() + r].region.add(Rows(rows(parts[r], Eigen::all)));
    for (const Index row : parts[r]) members[r][row] = true;
  }
  return members;
}

}  // namespace eigenwatch
