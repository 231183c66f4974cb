#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/model/model.h"
#include "core/monitor/aligner.h"
#include "ingest/log/log.h"

// From a log's readings to samples, for every command that works on history.
namespace eigenwatch {

struct Sampling {
  std::optional<Duration> period;  // resample to this
  Resampling resampling = Resampling::kMean;
  std::optional<Duration> max_age;
};

// The alignment of a log for which there is no model yet.
AlignOptions alignment_for(const Log& log, const Sampling& sampling);

// These tags, in this order.
Selection select_tags(const Log& log, const std::vector<std::size_t>& tags);

// The log's tags in the order of the model's sensors. Throws an Error that names the sensors it lacks,
// unless `partial`: then they are missing, and listed in `lacking`.
Selection select_sensors(const Log& log, const Model& model, bool partial, std::vector<std::size_t>& lacking);

// Reads the log through an aligner. Returns its account of what was read, with what alignment did.
std::vector<std::string> read_samples(Log& log, const Selection& selection, std::size_t width,
                                      AlignOptions options, const Aligner::Sink& sink,
                                      const Progress& progress);

}  // namespace eigenwatch
