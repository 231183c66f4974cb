#pragma once

#include <deque>
#include <functional>
#include <optional>
#include <thread>
#include <vector>

#include "daemon/receiver.h"
#include "daemon/silence_watch.h"
#include "store/recording.h"

namespace eigenwatch {

// The middle stage, and the only one that touches the assets. It has a thread of its own. Thread-safe.
class Scorer {
 public:
  Scorer(const Config& config, std::vector<ModelOffice> offices, std::vector<std::string> inputs,
         Services services);
  Scorer(const Scorer&) = delete;
  Scorer& operator=(const Scorer&) = delete;
  ~Scorer() { queue_.close(); }  // and scores what is queued

  // Waits while the queue is full, which pushes back on the senders.
  void submit(Arrivals arrivals) { queue_.push({.arrivals = std::move(arrivals)}); }

  // These take their turn among the readings. act() returns once the action is in the audit log, and
  // throws an Error if it is refused.
  std::string act(const Action& action);
  Json status();
  void reload_models();

 private:
  struct Work {
    Arrivals arrivals;
    std::function<void()> errand;
  };

  void work();
  void take(const Arrivals& arrivals);
  void record(const Batch& batch);

  const Config& config_;
  Services services_;
  std::deque<LiveAsset> assets_;
  std::optional<SilenceWatch> silence_;
  std::optional<Recording> recording_;
  bool recording_fails_ = false;
  SteadyTime next_round_;
  BoundedQueue<Work> queue_;
  std::jthread thread_;
};

}  // namespace eigenwatch
