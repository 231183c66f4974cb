#pragma once

#include <string>
#include <vector>

#include "ingest/batch.h"

namespace eigenwatch {

// The first few samples of an asset without a model. They show which sensors it has, and how they report.
class SchemaProbe {
 public:
  void add(const Readings& readings);

  [[nodiscard]] bool is_complete() const;
  [[nodiscard]] const Batch& readings() const { return readings_; }

  [[nodiscard]] std::size_t slots() const { return slots_.size(); }  // up to the last that was heard
  [[nodiscard]] bool is_heard(std::size_t slot) const { return !slots_[slot].times.empty(); }

  // Whether nearly every reading differed from the one before.
  [[nodiscard]] bool is_lively(std::size_t slot) const;

  // Whether each message held a whole sample.
  [[nodiscard]] bool is_whole() const;

  // As for a log: the usual step of the faster tags.
  [[nodiscard]] Duration period() const;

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
