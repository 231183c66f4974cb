#pragma once

#include <string>

#include "core/monitor/prepared_model.h"
#include "store/model_file.h"

// Describes a model as text, for `fit`, `revise` and `inspect`.
namespace eigenwatch::cli {

// Writes the model file, and prints a summary: the training data, held-out false alarms and notes.
void write_model(const StoredModel& stored, const std::string& path);

// The summary, then sensors, components, limits and provenance.
std::string describe_model(const PreparedModel& prepared, const std::string& name);

}  // namespace eigenwatch::cli
