#pragma once

#include "core/linalg/matrix.h"

namespace eigenwatch {

// Fills every NaN with a draw from what the row's other columns imply (stochastic EM, with a fixed seed).
// Best guesses without their scatter would make the relations look tighter than they are.
Rows completed(Rows rows);

}  // namespace eigenwatch
