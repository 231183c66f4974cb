#pragma once

#include <vector>

#include "core/linalg/factor.h"
#include "core/train/training_set.h"

namespace eigenwatch {

// Cross-validation folds: the factors of contiguous blocks of rows, stored so that leaving blocks out takes
// one merge.
class Folds {
 public:
  // `prior` is part of every fit.
  Folds(const Rows& rows, const std::vector<Span>& blocks, const Factor& prior, std::size_t threads);

  [[nodiscard]] const Factor& all() const { return before_.back(); }

  // The fit without the blocks from `first` to `last`, both included.
  [[nodiscard]] Factor without(std::size_t first, std::size_t last) const;

 private:
  std::vector<Factor> before_;  // [i]: the prior and the blocks before i
  std::vector<Factor> after_;   // [i]: the blocks from i on
};

// Blocks in time order: neighbouring rows resemble each other, so shuffled folds would flatter the model.
std::vector<Span> fold_blocks(Index rows, Index columns);

}  // namespace eigenwatch
