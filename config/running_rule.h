#pragma once

#include <string_view>

#include "core/train/options.h"

namespace eigenwatch {

// Reads "TAG>X", with any of >, >=, < and <=. Throws an Error that shows the form.
RunningRule parse_running_rule(std::string_view text);

}  // namespace eigenwatch
