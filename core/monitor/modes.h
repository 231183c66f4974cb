#pragma once

#include "core/monitor/scene.h"

// Which of a model's modes the asset is in.
namespace eigenwatch {

// Follows the mode column, if the model has one. Returns false in a mode that training did not see.
bool follow_mode_column(Scene& scene);

// Call with the sample scored. Moves to a mode that fits better, and returns whether the asset is on its
// way between two, where no limits apply. A change is excused for only as long as training's took.
bool is_changing_mode(Scene& scene);

}  // namespace eigenwatch
