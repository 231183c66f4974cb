#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/align/aligner.h"
#include "core/monitor/candidate_trainer.h"
#include "core/monitor/state.h"
#include "core/monitor/trend.h"
#include "io/file.h"
#include "io/json.h"

namespace eigenwatch {

// What one asset needs to go on after a restart. Events later than `sequence` win over it.
struct Checkpoint {
  struct Rebaseline {
    std::size_t sensor = 0;
    std::size_t samples = 0;
    std::string by;
  };
  struct Watching {
    std::string model;  // its hash
    MonitorState monitor;
    Aligner::State aligner;
    std::vector<Rebaseline> rebaselines;
    SampleSeries recent;  // the trend, for the console
    SampleSeries overview;
    std::size_t stride = 1;
  };
  struct Adapting {
    std::string candidate;  // its model file; empty if there is none
    bool accepted = false;
    CandidateTrainer::Plan plan;
    std::optional<TrainerState> gathered;
  };
  struct Learning {
    std::string terms;  // see LearnSettings
    std::vector<Aligner::PendingReadings>
        deferred;                            // readings that wait: the first few, and those past the window
    std::vector<std::uint8_t> not_reported;  // for each slot; empty until the first few have come
    Duration period{};
    Aligner::State aligner;
    TrainerState gathered;
  };

  std::string asset;
  std::uint64_t sequence = 0;      // of the audit log's last event when this was taken
  std::vector<std::string> slots;  // the names of the readings' columns
  std::optional<Watching> watching;
  Adapting adapting;
  std::optional<Learning> learning;
};

Json to_json(const Checkpoint& checkpoint);
Checkpoint checkpoint_in(const Json& json);

Path checkpoint_folder(const Path& state_dir);

// Returns its size.
std::size_t save_checkpoint(const Path& state_dir, const Checkpoint& checkpoint, bool durable);

// Null if the asset has none. Throws a NewerFormat, or an Error if it is damaged.
std::optional<Checkpoint> load_checkpoint(const Path& state_dir, const std::string& asset);

}  // namespace eigenwatch
