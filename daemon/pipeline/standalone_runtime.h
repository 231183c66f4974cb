#pragma once

#include "daemon/pipeline/scorer.h"

namespace eigenwatch {

// A daemon that has all of its assets to itself: a receiver, and a scorer behind it.
class StandaloneRuntime : public Runtime {
 public:
  // Opens the inputs, or throws an Error.
  StandaloneRuntime(const Config& config, Metrics& metrics, EventWriter& event_writer,
                    StorageWriter& storage_writer, TrainingExecutor& training_executor);

  void start(const Config& config, ModelCache& files) override;
  void poll(const Wakeup& interrupt) override { receiver_.poll(interrupt); }
  void connect(const Config& config) override;
  void configure(const Config& config, ModelCache& files) override;
  void finish() override;
  [[nodiscard]] std::vector<std::string> addresses() const override { return receiver_.addresses(); }
  void visit(const std::function<void(const Assets&)>& look) override { scorer_->visit(look); }
  std::string act(Action action) override { return scorer_->act(std::move(action)); }
  void note(const Action& action, const std::string& summary) override;
  [[nodiscard]] std::string problem() const override {
    return scorer_->stalled_for() > kLongestHealthyWait ? "scoring has stalled" : "";
  }
  void update_metrics() const override { scorer_->update_metrics(); }

 private:
  EventWriter& event_writer_;
  Receiver receiver_;
  AssetContext context_;
  std::optional<Scorer> scorer_;
};

}  // namespace eigenwatch
