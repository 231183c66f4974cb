#pragma once

#include "core/monitor/prepared_model.h"
#include "io/json.h"

namespace eigenwatch {

// A model as programs read it, which unlike its file is a promised interface. At the top level the rows,
// means, scales and singular values are of all modes together, and the rest is the first mode's.
Json model_description(const PreparedModel& prepared);

// What the console and the report show of it: its first mode's leading components, and no more digits than
// needed.
Json model_summary(const PreparedModel& prepared);

}  // namespace eigenwatch
