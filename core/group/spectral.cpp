#include "core/group/spectral.h"

#include <Eigen/QR>
#include <algorithm>
#include <utility>

#include "core/linalg/decompose.h"
#include "core/statistics.h"

namespace eigenwatch {
namespace {

// An eigenvalue is about the share of their relations that a cut along its vector would cost the parts.
constexpr double kMostCutCost = 0.45;
constexpr double kLeastGap = 0.2;

// Just under the least affinity, so that the many faint links between units do not outweigh those within.
constexpr float kWeightless = 0.24F;

constexpr std::size_t kLeastUnit = 5;
constexpr Index kSeamTags = 2;
constexpr double kLeastSeam = 0.75;  // of the closeness within a group

std::vector<TagSet> connected_parts(const Eigen::MatrixXf& affinity, TagSet rest) {
  std::vector<TagSet> parts;
  while (!rest.empty()) {
    TagSet& part = parts.emplace_back(1, rest.back());
    rest.pop_back();
    for (std::size_t reached = 0; reached < part.size(); ++reached) {
      const auto linked = std::partition(rest.begin(), rest.end(),
                                         [&](Index tag) { return affinity(tag, part[reached]) == 0; });
      part.insert(part.end(), linked, rest.end());
      rest.erase(linked, rest.end());
    }
    std::ranges::sort(part);
  }
  return parts;
}

// The number of parts before the widest gap in the spectrum, among the cuts that are cheap. There are at
// least `must` parts, whatever the cost.
Index count_parts(const Vector& spectrum, Index must) {
  Index best = must;
  double widest = 0;
  for (Index count = must; count < spectrum.size() && spectrum[count - 1] < kMostCutCost; ++count) {
    const double gap = spectrum[count] - spectrum[count - 1];
    if (gap > widest && (gap > std::max(kLeastGap, spectrum[count - 1] / 2) || must > 1))
      std::tie(best, widest) = std::pair(count, gap);
  }
  return best;
}

// Rotates the eigenvectors so that each points at one part, of which a pivoted QR finds a member (Damle,
// Minden and Ying). Unlike k-means, this needs no seed.
std::vector<TagSet> parts_along(const Matrix& vectors, const TagSet& tags) {
  const Eigen::ColPivHouseholderQR<Matrix> pivoted(vectors.transpose());
  const Matrix leaders = vectors(pivoted.colsPermutation().indices().head(vectors.cols()), Eigen::all);
  const Svd parts_of = svd(leaders);
  const Matrix turn = parts_of.directions * parts_of.values.cwiseInverse().asDiagonal() *
                      parts_of.directions.transpose() * leaders.transpose();
  const Matrix turned = product(vectors, turn).cwiseAbs();
  std::vector<TagSet> parts(vectors.cols());
  for (Index i = 0, part = 0; i < turned.rows(); ++i) {
    turned.row(i).maxCoeff(&part);
    parts[part].push_back(tags[i]);
  }
  std::erase(parts, TagSet());
  return parts;
}

// Returns one part if the tags, which are connected, belong together.
std::vector<TagSet> cut(const Eigen::MatrixXf& affinity, const TagSet& tags, std::size_t most_tags) {
  const Index size = std::ssize(tags);
  const auto must = static_cast<Index>((tags.size() + most_tags - 1) / most_tags);
  if (size < 4 && must == 1) return {tags};
  Matrix graph = (affinity(tags, tags).array() - kWeightless).max(0).cast<double>();
  const Vector gain = graph.rowwise().sum().cwiseSqrt().cwiseInverse();
  graph = (-gain).asDiagonal() * graph * gain.asDiagonal();
  graph.diagonal().setOnes();
  const Eigenpairs lowest =
      lowest_eigenpairs(std::move(graph), std::min(std::max(must, size / 3 + 1) + 1, size));
  std::vector<TagSet> parts = parts_along(lowest.vectors.leftCols(count_parts(lowest.values, must)), tags);
  if (parts.size() > 1 || must == 1) return parts;
  return {{tags.begin(), tags.begin() + size / 2}, {tags.begin() + size / 2, tags.end()}};  // all are alike
}

// How strongly `smaller` should rejoin `group`. A cheap cut can still be wrong: it may separate redundant
// tags from their unit, or run between close relatives. A very small group cannot tell which of its tags has
// failed, so any link is enough for it.
double pull_of(const Eigen::MatrixXf& affinity, const TagSet& group, const TagSet& smaller) {
  Eigen::VectorXf links = affinity(group, smaller).colwise().maxCoeff();
  if (smaller.size() < kLeastUnit) return links.maxCoeff();
  std::ranges::sort(links, std::greater());
  const double seam = links.head(kSeamTags).mean();
  return seam > kLeastSeam * closeness_of(affinity, smaller) ? seam : 0;
}

void rejoin(const Eigen::MatrixXf& affinity, std::size_t most_tags, std::vector<TagSet>& groups) {
  std::ranges::stable_sort(groups, {}, &TagSet::size);
  for (TagSet& own : groups) {
    std::vector<double> pulls;
    for (const TagSet& group : groups) {
      const bool has_room = &group != &own && !group.empty() && group.size() + own.size() <= most_tags;
      pulls.push_back(has_room ? pull_of(affinity, group, own) : 0);
    }
    const auto best = std::ranges::max_element(pulls);
    if (*best == 0) continue;
    std::ranges::copy(std::exchange(own, {}), std::back_inserter(groups[best - pulls.begin()]));
  }
  std::erase_if(groups, [](const TagSet& group) { return group.size() < 2; });
}

}  // namespace

double closeness_of(const Eigen::MatrixXf& affinity, const TagSet& group) {
  const Eigen::VectorXf closest = affinity(group, group).colwise().maxCoeff();
  return median(std::vector<float>(closest.begin(), closest.end()));
}

std::vector<TagSet> spectral_groups(const Eigen::MatrixXf& affinity, const TagSet& tags,
                                    std::size_t most_tags) {
  std::vector<TagSet> groups;
  for (std::vector<TagSet> open{tags}; !open.empty();) {
    const std::vector<TagSet> parts = connected_parts(affinity, std::move(open.back()));
    open.pop_back();
    for (const TagSet& part : parts) {
      const std::vector<TagSet> pieces = cut(affinity, part, most_tags);
      if (pieces.size() > 1) {
        open.insert(open.end(), pieces.begin(), pieces.end());
      } else {
        groups.push_back(part);
      }
    }
  }
  rejoin(affinity, most_tags, groups);
  return groups;
}

}  // namespace eigenwatch
