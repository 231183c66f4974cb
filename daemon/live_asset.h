#pragma once

#include <functional>
#include <future>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "core/monitor/monitor.h"
#include "daemon/action.h"
#include "daemon/adaptation.h"
#include "daemon/herald.h"
#include "daemon/learner.h"
#include "ingest/arranger.h"
#include "ingest/message/encoder.h"

namespace eigenwatch {

// What every asset uses.
struct Services {
  Metrics& metrics;
  Herald& herald;
  Workshop& workshop;

  // Asks for messages to be searched for these sensors from now on.
  std::function<void(std::size_t asset, std::vector<std::string> sensors)> expect;
};

// Every name by which a message may give one of the model's sensors, in the model's order first.
std::vector<std::string> names_in_messages(const Model& model);

// One asset in the daemon: its readings are aligned and then scored, or learnt from until it has a model.
// Only the scoring thread touches it.
class LiveAsset {
 public:
  LiveAsset(std::size_t index, const AssetSettings& settings, ModelOffice office, const Services& services);
  LiveAsset(const LiveAsset&) = delete;
  LiveAsset& operator=(const LiveAsset&) = delete;

  void add_slot(std::string name);
  void take(const Readings& readings, SteadyTime now);
  void encode(const Readings& readings, std::string& out);

  // Does what is due: takes finished fits, and gives up on a sample that has waited long for its last tags.
  void attend(SteadyTime now, bool input_drained);

  // `excused` says that the silence is reported for the whole input.
  void note_silence(Duration quiet, bool excused);

  // Scores what is still held back, at the end.
  void finish();

  // Return what was done, as a sentence. Throw an Error that says why it cannot be.
  std::string act(const Action& action);
  std::string reload(const ReadyModel& configured, const std::string& by);

  [[nodiscard]] const AssetSettings& settings() const { return settings_; }
  [[nodiscard]] const Model* model() const { return monitor_ ? &monitor_->model() : nullptr; }
  [[nodiscard]] Duration silence_limit() const {
    return monitor_ ? monitor_->silence_limit() : settings_.silence.value_or(Duration::zero());
  }
  [[nodiscard]] Json status() const;

 private:
  void serve(std::string_view reason, const std::string& by);
  void arrange_slots();
  void score(const Sample& sample);
  void announce_events();
  void publish_values(Time time);
  void learn(const Readings& readings);
  void complain_of_learning(const std::exception& error);
  void take_first_model();
  void finish_rebaselining();
  void take_candidate();

  std::size_t index_;
  const AssetSettings& settings_;
  const Services& services_;
  AssetMetrics metrics_;
  ModelOffice office_;
  Adaptation adaptation_;

  std::vector<std::string> slots_;
  bool slots_changed_ = true;
  Arranger arranger_;
  std::optional<MessageEncoder> encoder_;
  std::optional<Aligner> aligner_;
  std::optional<Monitor> monitor_;
  std::uint64_t late_ = 0;  // of the aligner's, those already counted
  SteadyTime last_arrival_;
  SteadyTime last_sample_;
  Duration pace_ = Duration::max();       // between the last two samples, by this machine's clock
  std::map<std::string, Json> standing_;  // the last event of each alert
  std::map<std::size_t, std::pair<std::size_t, std::string>>
      rebaselines_;  // by sensor: how many samples, and who asked

  std::unique_ptr<Learner> learner_;
  std::future<ReadyModel> first_fit_;
  Batch waiting_;        // for the first model
  std::string trouble_;  // why the last try at it failed
};

}  // namespace eigenwatch
