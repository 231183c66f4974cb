#pragma once

#include <vector>

#include "core/linalg/matrix.h"

// Spectral clustering of tags by their affinities.
namespace eigenwatch {

using TagSet = std::vector<Index>;

// The median of each tag's affinity to its closest relative in the group.
double closeness_of(const Eigen::MatrixXf& affinity, const TagSet& group);

// Splits these tags into groups of 2 to `most_tags` by the spectrum of their graph's normalized Laplacian.
// Tags with no relative in any group that has room are in none.
std::vector<TagSet> spectral_groups(const Eigen::MatrixXf& affinity, const TagSet& tags,
                                    std::size_t most_tags);

}  // namespace eigenwatch
