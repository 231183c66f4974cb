#pragma once

#include "core/linalg/pca.h"

namespace eigenwatch {

// The limits that T² (Hotelling's, for a new sample) and SPE (Jackson and Mudholkar's) each pass with
// probability `rate`, if rows are independent and Gaussian. They are for comparison: plants are neither.
PcaStatistics closed_form_limits(const Pca& pca, double rate);

}  // namespace eigenwatch
