#pragma once

#include "core/monitor/scene.h"

namespace eigenwatch {

// Turns the scores of the sample in hand into alerts on sensors, the process and the operating point:
// raises them on persistent evidence, reviews their diagnoses, and clears them after a calm.
// `judged_score` is the score by the scene's judge.
void judge_evidence(Scene& scene, float judged_score);

// A stuck sensor can put the blame on a neighbour before it has held still long enough to be caught.
// Call with the alert just raised on it: an earlier alert that it explains is corrected, not added to.
void withdraw_explained(Scene& scene, Alert& cause);

}  // namespace eigenwatch
