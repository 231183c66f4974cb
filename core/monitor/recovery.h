#pragma once

#include "core/monitor/scene.h"

namespace eigenwatch {

// Clears the alerts on sensors, the process and the operating point whose evidence has gone. An alert
// clears well under the limit that raised it, and only after a calm, so that it does not chatter.
void clear_recovered(Scene& scene, float judged_score);

}  // namespace eigenwatch
