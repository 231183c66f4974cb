#pragma once

#include <string>

#include "core/model/model.h"

// Changes to one sensor of a model that need no new fit.
namespace eigenwatch {

// A copy to revise, which names the original as its parent.
Model revision_of(const Model& model);

// Throws an Error that lists the sensors if the model has none of this name.
std::size_t require_sensor(const Model& model, const std::string& name);

// The sensor is no longer read or expected. The relations between the others are exact without it.
void retire(Model& model, std::size_t sensor);

void rename(Model& model, std::size_t sensor, const std::string& name);

// From now on the sensor is expected to read `shift` more than the others imply.
void rebaseline(Model& model, std::size_t sensor, double shift);

// Throws an Error unless the other sensors can estimate this one.
void require_rebaselinable(const Model& model, std::size_t sensor);

}  // namespace eigenwatch
