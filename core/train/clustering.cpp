#include "core/train/clustering.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>
#include <optional>

#include "core/error.h"
#include "core/linalg/pca.h"
#include "core/reading.h"
#include "core/statistics.h"
#include "core/text.h"
#include "core/train/options.h"
#include "core/tuning.h"

namespace eigenwatch {
namespace {

using Members = std::vector<Index>;

constexpr Index kSeedDirections = 3;
constexpr std::size_t kMostLabels = 32;

struct Bulk {
  double centre;
  double spread;
};

Bulk bulk_of(std::vector<double> values) {
  constexpr double kDecileRangeOfNormal = 2.563;
  return {quantile(values, 0.5), (quantile(values, 0.9) - quantile(values, 0.1)) / kDecileRangeOfNormal};
}

// How far apart the two sides lie along `position`.
double separation(const Eigen::Ref<const Vector>& position, const std::vector<bool>& side) {
  std::array<std::vector<double>, 2> sides;
  for (Index row = 0; row < position.size(); ++row) sides[side[row] ? 1 : 0].push_back(position[row]);
  if (sides[0].empty() || sides[1].empty()) return 0;
  const Bulk one = bulk_of(std::move(sides[0]));
  const Bulk other = bulk_of(std::move(sides[1]));
  return std::abs(one.centre - other.centre) / std::max(one.spread + other.spread, 1e-9);
}

// The cuts worth trying along one direction: the thinnest places between thicker ones.
std::vector<double> valleys(const Vector& position) {
  constexpr int kBins = 40;
  const double low = position.minCoeff();
  const double width = (position.maxCoeff() - low) / kBins;
  if (!(width > 0)) return {};
  std::array<Index, kBins> counts{};
  for (const double value : position) ++counts[std::min(static_cast<int>((value - low) / width), kBins - 1)];
  std::vector<bool> thin(kBins);
  for (int bin = 1; bin + 1 < kBins; ++bin) {
    const Index peak = std::min(*std::max_element(counts.begin(), counts.begin() + bin),
                                *std::max_element(counts.begin() + bin + 1, counts.end()));
    thin[bin] = peak * 3 >= tuning::kLeastDwell && counts[bin] * 10 <= peak;
  }
  std::vector<double> cuts;
  for (const Span& run : runs_of(thin))
    cuts.push_back(low + width * static_cast<double>(run.first + run.end()) / 2);
  return cuts;
}

// Whether the plant dwells on both sides of a cut, and more than one sensor differs between them. One sensor
// that moves alone is a fault or a switch, not a mode.
bool is_mode_boundary(const Rows& rows, const Vector& position, double cut, const std::vector<double>& cuts) {
  // Only the two neighbouring clusters are compared, or a third would pass for spread.
  const auto next = std::ranges::upper_bound(cuts, cut);
  const auto here = std::ranges::lower_bound(cuts, cut);
  const double low = here == cuts.begin() ? -kAbsurd : *(here - 1);
  const double high = next == cuts.end() ? kAbsurd : *next;
  Members near;
  std::vector<bool> side;
  for (Index row = 0; row < rows.rows(); ++row) {
    if (position[row] < low || position[row] > high) continue;
    near.push_back(row);
    side.push_back(position[row] > cut);
  }
  const Index above = std::ranges::count(side, true);
  const Index visits = std::max<Index>(std::ssize(runs_of(side)), 1);
  if (std::min(above, std::ssize(side) - above) < tuning::kLeastDwell * visits) return false;
  if (separation(position(near), side) < tuning::kLeastSeparation) return false;
  int differing = 0;
  for (Index column = 0; column < rows.cols() && differing < 2; ++column) {
    if (separation(rows(near, column), side) > 1.5) ++differing;
  }
  return differing >= 2;
}

// Whether a machine is at rest on one side of a cut in this column: it and another sensor are constant on
// just one side. A short rest is a stuck tag as often as not.
bool is_changeover(const Rows& rows, Index column, double cut) {
  std::array<Members, 2> sides;
  for (Index row = 0; row < rows.rows(); ++row) sides[rows(row, column) > cut ? 1 : 0].push_back(row);
  if (std::min(std::ssize(sides[0]), std::ssize(sides[1])) * 5 < rows.rows()) return false;
  const auto rests = [&](Index sensor) {
    const auto is_constant = [&](const Members& side) {
      const Vector values = rows(side, sensor);
      return bulk_of({values.begin(), values.end()}).spread == 0;
    };
    return is_constant(sides[0]) != is_constant(sides[1]) &&
           std::abs(rows(sides[0], sensor).mean() - rows(sides[1], sensor).mean()) > tuning::kLeastRestStep;
  };
  if (!rests(column)) return false;
  for (Index other = 0; other < rows.cols(); ++other) {
    if (other != column && rests(other)) return true;
  }
  return false;
}

std::optional<std::pair<Members, Members>> split(const Rows& all, const Members& members) {
  const Rows rows = all(members, Eigen::all);
  Factor factor(rows.cols());
  factor.add(rows);
  const Pca pca = decompose(factor);
  // A component can mix a changeover with the load, and blur it. So the sensors that come to rest are tried
  // too.
  const Index components = std::min(kSeedDirections, pca.rank());
  for (Index seed = 0; seed < components + rows.cols(); ++seed) {
    const Vector position = seed < components ? Vector(rows * pca.directions.col(seed).cwiseProduct(pca.gain))
                                              : Vector(rows.col(seed - components));
    const std::vector<double> cuts = valleys(position);
    for (const double cut : cuts) {
      if (seed >= components && !is_changeover(rows, seed - components, cut)) continue;
      if (!is_mode_boundary(rows, position, cut, cuts)) continue;
      std::pair<Members, Members> halves;
      for (Index row = 0; row < rows.rows(); ++row) {
        (position[row] > cut ? halves.first : halves.second).push_back(members[row]);
      }
      return halves;
    }
  }
  return std::nullopt;
}

// Takes the rows on the way from one mode to another out of both, and measures how long the way takes.
void trim_transitions(const Rows& rows, Partition& partition) {
  std::vector<bool> unsettled(rows.rows());
  for (int mode = 0; mode < partition.modes; ++mode) {
    Members members;
    for (Index row = 0; row < rows.rows(); ++row) {
      if (partition.mode_of[row] == mode) members.push_back(row);
    }
    Vector distance = Vector::Zero(std::ssize(members));
    for (Index column = 0; column < rows.cols(); ++column) {
      const Vector values = rows(members, column);
      const Bulk bulk = bulk_of({values.begin(), values.end()});
      distance += ((values.array() - bulk.centre) / std::max(bulk.spread, 0.01)).square().matrix();
    }
    const Bulk usual = bulk_of({distance.begin(), distance.end()});
    for (Index i = 0; i < distance.size(); ++i)
      unsettled[members[i]] = distance[i] > usual.centre + 3 * usual.spread;
  }
  const std::vector<int> before = partition.mode_of;
  for (const Span& run : runs_of(unsettled, 1)) {
    const auto first = before.begin() + std::max<Index>(run.first - 1, 0);
    const auto last = before.begin() + std::min(run.end() + 1, rows.rows());
    if (std::adjacent_find(first, last, std::not_equal_to()) == last) continue;
    std::fill_n(partition.mode_of.begin() + run.first, run.count, Partition::kNone);
    partition.transition = std::max(partition.transition, static_cast<std::uint32_t>(run.count));
  }
  partition.transition = partition.transition * 3 / 2 + 2;
}

}  // namespace

std::vector<bool> Partition::members(int mode) const {
  std::vector<bool> flags(mode_of.size());
  std::transform(mode_of.begin(), mode_of.end(), flags.begin(), [&](int of) { return of == mode; });
  return flags;
}

Index least_mode_rows(Index sensors) { return std::max<Index>(60, std::min<Index>(2 * sensors, 500)); }

Partition cluster_modes(const TrainingSet& set, const Rows& rows, int max_modes, bool timed, Notes& notes) {
  std::vector<Members> clusters(1, Members(rows.rows()));
  std::iota(clusters[0].begin(), clusters[0].end(), 0);
  const Index least_rows = least_mode_rows(rows.cols());
  for (std::size_t i = 0; i < clusters.size() && std::ssize(clusters) < max_modes;) {
    auto halves = std::ssize(clusters[i]) > 2 * least_rows ? split(rows, clusters[i]) : std::nullopt;
    if (!halves) {
      ++i;
      continue;
    }
    clusters[i] = std::move(halves->first);
    clusters.push_back(std::move(halves->second));
  }
  std::ranges::sort(clusters, std::greater(), &Members::size);

  Partition partition{.mode_of = std::vector<int>(rows.rows(), Partition::kNone)};
  for (const Members& cluster : clusters) {
    std::vector<bool> flags(rows.rows());
    for (const Index row : cluster) flags[row] = true;
    // A single short visit is an upset or a shutdown. If it were learnt, the next one would not be reported.
    const bool once =
        runs_of(flags, tuning::kLeastDwell).size() == 1 && std::ssize(cluster) * 5 < rows.rows();
    if (partition.modes > 0 && (once || std::ssize(cluster) < least_rows)) {
      notes.push_back(
          fmt::format("Left out {} {}: a shutdown or an upset, unlike the rest and too rare to learn.",
                      count_of(cluster.size(), "row"),
                      format_range(set.times[cluster.front()], set.times[cluster.back()], timed)));
      continue;
    }
    for (const Index row : cluster) partition.mode_of[row] = partition.modes;
    ++partition.modes;
  }
  if (clusters.size() > 1) trim_transitions(rows, partition);
  return partition;
}

Partition modes_from_column(const TrainingSet& set, const Rows& rows, Index column, const std::string& name,
                            Notes& notes) {
  std::map<double, Index> counts;
  for (const double label : set.known(column)) ++counts[label];
  if (counts.size() > kMostLabels) {
    throw Error("{} has {} different values, but a mode column may have at most {}", name, counts.size(),
                kMostLabels);
  }
  Partition partition;
  for (const auto& [label, count] : counts) {
    if (count >= least_mode_rows(rows.cols()) || counts.size() == 1) {
      partition.labels.push_back(label);
    } else {
      notes.push_back(fmt::format("Left out {} with {} = {}: too few to learn that mode.",
                                  count_of(count, "row"), name, label));
    }
  }
  if (partition.labels.empty()) {
    throw Error("no value of {} has the {} rows that a mode needs", name, least_mode_rows(rows.cols()));
  }
  partition.modes = static_cast<int>(partition.labels.size());
  for (const double label : set.values.col(column)) {
    const auto found = std::ranges::find(partition.labels, label);
    partition.mode_of.push_back(found == partition.labels.end()
                                    ? Partition::kNone
                                    : static_cast<int>(found - partition.labels.begin()));
  }
  trim_transitions(rows, partition);
  return partition;
}

}  // namespace eigenwatch
