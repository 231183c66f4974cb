#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/model/model.h"
#include "io/file.h"

namespace eigenwatch {

// Reads a CSV of what is known about tags: name, description, unit, instrument range and aliases.
std::vector<Sensor> read_tag_sheet(const Path& path, const std::optional<std::string>& encoding);

// Gives each sensor what the sheet says of it, found by name or alias. Returns how many were found.
std::size_t apply_tag_sheet(const std::vector<Sensor>& sheet, std::vector<Sensor>& sensors);

}  // namespace eigenwatch
