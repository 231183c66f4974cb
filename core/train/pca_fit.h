#pragma once

#include "core/model/model.h"
#include "core/train/folds.h"
#include "core/train/options.h"

namespace eigenwatch {

// Sets the mode's PCA from its level factor: how many components to retain, how stable each is across the
// folds, and the held-out limits of T² and SPE. `rows` are complete, and cut into `blocks` as `folds` was.
void fit_components(const Rows& rows, const std::vector<Span>& blocks, const Folds& folds,
                    const FitOptions& options, Mode& mode);

}  // namespace eigenwatch
