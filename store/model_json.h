#pragma once

#include "core/model/model.h"
#include "io/json.h"

namespace eigenwatch {

// A model as programs read it, which unlike its file is a promised interface. The figures at the top
// level are those of the first mode, which a fit gives the most rows.
Json model_description(const Model& model);

}  // namespace eigenwatch
