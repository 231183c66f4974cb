#pragma once

#include "cli/command.h"
#include "transport/zmq/zmq_settings.h"

// The options for ZeroMQ CURVE encryption, shared by `send` and `tail`.
namespace eigenwatch::cli {

std::vector<Option> with_curve_options(std::vector<Option> options);

// Null unless keys were given.
std::optional<CurveSettings> curve_of(const Arguments& arguments);

}  // namespace eigenwatch::cli
