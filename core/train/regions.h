#pragma once

#include <vector>

#include "core/residual/views.h"

namespace eigenwatch {

// Curved relations are straight enough within a small region. This cuts the range of operation into a few,
// by a mixture of PCA models (Tipping and Bishop), and keeps them only if they reconstruct held-out blocks
// clearly better than one model does.
//
// `charts` gains a local chart for each if `may_add`, and the ones that it has learn these rows too. Returns
// which rows belong to each.
std::vector<std::vector<bool>> fit_regions(const Rows& rows, const FloatRows& standardized,
                                           const Views& views, bool may_add, std::vector<ChartFit>& charts);

}  // namespace eigenwatch
