#pragma once

#include <cstdint>

#include "core/detect/sample_scorer.h"

namespace eigenwatch {

struct RelationsScore {
  float score = 0;  // 1 at the limit
  float rise = 0;   // of the sensors' plain distance from training, as a multiple of what it has been of late
};

// Watches how badly the sensors as a whole fit their relations. One sensor cannot move it, and neither can
// a plant that goes far along its relations, as in a new season.
class RelationsChart {
 public:
  struct State {
    float recent = 1;  // the misfit, as a multiple of the trained one
    float usual = 1;
    float recent_distance = 1;
    float usual_distance = 1;
    std::int64_t count = 0;  // of the samples behind `usual`
  };

  static constexpr int kStride = 4;  // it needs to see only one sample in so many

  // Call with the sample scored.
  void add(const SampleScorer& scorer);

  // Lets the usual misfit follow the recent one.
  void learn(bool is_process_off);

  void forget() {
    state_.recent = state_.usual;
    state_.recent_distance = state_.usual_distance;
  }

  [[nodiscard]] RelationsScore misfit(const PreparedMode& prepared) const;

  [[nodiscard]] const State& state() const { return state_; }
  void restore(State saved) { state_ = saved; }

 private:
  [[nodiscard]] float limit(const PreparedMode& prepared) const;

  State state_;
};

}  // namespace eigenwatch
