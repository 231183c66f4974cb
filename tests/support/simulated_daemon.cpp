#include "tests/support/simulated_daemon.h"

#include "daemon/asset/asset_actions.h"

namespace eigenwatch::test {
namespace {

Config config_without_outputs(Json config) {
  config.erase("outputs");
  std::filesystem::create_directory("state");
  return parse_config(to_text(config), "eigenwatch.json", std::filesystem::current_path());
}

}  // namespace

SimulatedDaemon::SimulatedDaemon(const Json& config)
    : config_(config_without_outputs(config)),
      storage_(config_, metrics_, clock_),
      event_writer_(config_, metrics_, clock_),
      training_(metrics_),
      outbox_(
          {}, "simulated", [](const std::string&, const std::string&) {}, clock_),
      reading_{metrics_, clock_} {
  start();
}

void SimulatedDaemon::start(const std::function<void(AssetPipeline::AssetStart&)>& edit) {
  event_writer_.await_written();
  ModelCache cache;
  std::vector<AssetPipeline::AssetStart> assets;
  for (const AssetSettings& asset : config_.assets) {
    assets.push_back({asset, ModelManager(asset, ModelStore(config_.state_dir), cache)});
    if (edit) edit(assets.back());
  }
  reader_.emplace(config_.assets, reading_);
  pipeline_.emplace(AssetContext{{clock_, metrics_, event_writer_, storage_, training_},
                                 outbox_,
                                 StartReason::kAfterCrash,
                                 std::bind_front(&MessageReader::expect, &*reader_)},
                    std::move(assets), AlertIndex(alerts()), std::vector<std::string>{"gateway"}, kAllInputs);
}

void SimulatedDaemon::send(const std::vector<std::string>& messages) {
  for (const std::string& message : messages) {
    InputBatch batch{.time = clock_.steady()};
    reader_->apply_expectations(batch.routed);
    reader_->read({.payload = message}, decoder_, std::nullopt, batch.routed);
    pipeline_->add(batch);
    pipeline_->flush();
  }
}

void SimulatedDaemon::wait(Duration duration, AssetPipeline::InputState inputs) {
  for (; duration > Duration::zero(); duration -= 1s) {
    clock_.advance(1s);
    pipeline_->tick(clock_.steady(), inputs);
  }
}

std::string SimulatedDaemon::act(Action action) { return pipeline_->act(action, apply_action); }

std::vector<Json> SimulatedDaemon::records(const std::string& type) {
  std::ranges::move(outbox_.take_records(), std::back_inserter(records_));
  std::vector<Json> chosen;
  std::ranges::copy_if(records_, std::back_inserter(chosen),
                       [&](const Json& record) { return record["type"] == type; });
  return chosen;
}

std::vector<PublishedEvent> SimulatedDaemon::events() {
  std::vector<PublishedEvent> events;
  for (const Json& record : records("alert")) events.push_back(published_event_in(record));
  return events;
}

}  // namespace eigenwatch::test
