#pragma once

#include "ingest/decode/mapping.h"
#include "io/settings/config_section.h"

namespace eigenwatch {

// Reads the keys of an input that say how its messages are decoded. Throws an Error that names the key.
Mapping parse_mapping(ConfigSection& input);

}  // namespace eigenwatch
