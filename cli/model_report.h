#pragma once

#include <string>

#include "core/monitor/prepared_model.h"
#include "store/model_file.h"

// A model as a person reads it.
namespace eigenwatch::cli {

// Writes the file, and prints a summary: what the model rests on, its held-out false alarms, its notes.
void write_model(const StoredModel& stored, const std::string& path);

// The summary, then sensors, components, limits and provenance.
std::string describe_model(const PreparedModel& prepared, const std::string& name);

}  // namespace eigenwatch::cli
