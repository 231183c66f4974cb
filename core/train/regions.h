#pragma once

#include <vector>

#include "core/residual/views.h"

namespace eigenwatch {

// Curved relations are straight enough within a small region. This cuts the range of operation into a few,
// by a mixture of PCA models (Tipping and Bishop), and keeps them only if they reconstruct held-out blocks
// clearly better than one model does.
//
// If `may_add`, appends a local chart to `charts` for each region. Existing local charts learn these rows
// too. Returns which rows belong to each region.
std::vector<std::vector<bool>> fit_regions(const Rows& rows, const FloatRows& standardized,
                                           const Views& views, bool may_add, std::vector<ChartFit>& charts);

}  // namespace eigenwatch
