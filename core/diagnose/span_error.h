#pragma once

#include <optional>

#include "core/diagnose/findings.h"
#include "core/diagnose/observations.h"

namespace eigenwatch {

// The span error that the sensor's samples from `first` on show, if a line through its offset against its
// estimate fits them closely, and far better than a step or a ramp in time does.
std::optional<SpanError> fit_span_error(const Observations& seen, std::size_t sensor, SampleNumber first);

}  // namespace eigenwatch
