#pragma once

#include <cstdint>

#include "core/detect/sample_scorer.h"

namespace eigenwatch {

// How badly the sensors as a whole fit their relations.
struct RelationsScore {
  float score = 0;  // 1 at the limit
  float rise = 0;   // the distance from training, as a multiple of its recent usual value
};

// Tracks how badly the sensors as a whole fit their relations. It does not respond to one sensor alone, nor
// to a plant that moves far along its relations, as in a new season.
class RelationsChart {
 public:
  struct State {
    float recent = 1;  // the misfit, as a multiple of the trained one
    float usual = 1;
    float recent_distance = 1;
    float usual_distance = 1;
    std::int64_t count = 0;  // of the samples behind `usual`
  };

  static constexpr int kStride = 4;  // only one sample in this many is needed

  // Call once the sample is scored.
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
