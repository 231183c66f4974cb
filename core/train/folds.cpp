#include "core/train/folds.h"

#include <algorithm>

#include "core/parallel.h"

namespace eigenwatch {

Folds::Folds(const Rows& rows, const std::vector<Span>& blocks, const Factor& prior, std::size_t threads)
    : before_{prior}, after_(blocks.size() + 1, Factor(rows.cols())) {
  for_each_index(blocks.size(), threads,
                 [&](std::size_t i) { after_[i].add(rows.middleRows(blocks[i].first, blocks[i].count)); });
  for (std::size_t i = 0; i < blocks.size(); ++i) {
    before_.push_back(before_.back());
    before_.back().merge(after_[i]);
  }
  for (std::size_t i = blocks.size() - 1; i > 0; --i) after_[i].merge(after_[i + 1]);
}

Factor Folds::without(std::size_t first, std::size_t last) const {
  Factor rest = before_[first];
  rest.merge(after_[last + 1]);
  return rest;
}

std::vector<Span> fold_blocks(Index rows, Index columns) {
  constexpr Index kWide = 200;  // a fold costs the cube of the columns
  return split_evenly(rows, std::clamp<Index>(rows / 5, 2, columns > kWide ? 4 : 8));
}

}  // namespace eigenwatch
