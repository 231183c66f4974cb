#pragma once

#include "transport/base/connection_parser.h"
#include "transport/base/settings.h"

// The kinds of input and output that a config may name. A new one is a folder here and a line in
// registry.cpp.
namespace eigenwatch {

// These throw an Error that names the key and the rule.
InputSettings parse_input(ConfigSection& section, ConnectionParser& parser);
OutputSettings parse_output(ConfigSection& section, ConnectionParser& parser);

}  // namespace eigenwatch
