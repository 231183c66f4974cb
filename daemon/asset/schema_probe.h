#pragma once

#include <string>
#include <vector>

#include "core/model/model.h"
#include "ingest/batch.h"

namespace eigenwatch {

// The first few samples of an asset without a model. They show which sensors it has, and how they report.
class SchemaProbe {
 public:
  void add(const Readings& readings);

  [[nodiscard]] bool is_complete() const;
  [[nodiscard]] const Batch& readings() const { return readings_; }

  [[nodiscard]] std::size_t slots() const { return slots_.size(); }  // up to the last that has reported
  [[nodiscard]] bool has_reported(std::size_t slot) const { return !slots_[slot].times.empty(); }

  // Whether each message held a whole sample.
  [[nodiscard]] bool has_whole_samples() const;

  // The usual step of the faster tags, as for a history file.
  [[nodiscard]] Duration period() const;

  // A model that gives these sensors the raw checks alone. `names` are those of the slots.
  [[nodiscard]] Model model_for(const std::vector<std::string>& names) const;

 private:
  struct Slot {
    std::vector<Time> times;
    double last = kNoValue;
    std::size_t changes = 0;
  };

  Batch readings_;
  std::vector<Slot> slots_;
  std::size_t most_readings_ = 0;
};

}  // namespace eigenwatch
