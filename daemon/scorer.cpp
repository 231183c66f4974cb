#include "daemon/scorer.h"

#include <algorithm>

#include "core/error.h"
#include "daemon/journal.h"

namespace eigenwatch {
namespace {

using namespace std::chrono_literals;

constexpr std::size_t kQueuedBatches = 16;

template <typename Result>
Result await(std::future<Result> answer) {
  try {
    return answer.get();
  } catch (const std::future_error&) {
    throw Error("the daemon is stopping");
  }
}

}  // namespace

Scorer::Scorer(const Config& config, std::vector<ModelOffice> offices, std::vector<std::string> inputs,
               Services services)
    : config_(config), services_(std::move(services)), queue_(kQueuedBatches) {
  for (std::size_t i = 0; i < offices.size(); ++i)
    assets_.emplace_back(i, config.assets[i], std::move(offices[i]), services_);
  silence_.emplace(assets_, std::move(inputs), services_.herald);
  if (config.record)
    recording_.emplace(config.state_dir / "recording", config.record->file_bytes, config.record->files);
  thread_ = std::jthread([this] { work(); });
}

void Scorer::record(const Batch& batch) {
  std::string lines;
  for (const Batch::Entry& entry : batch.entries) {
    assets_[entry.source].encode(batch.readings(entry), lines);
    lines += '\n';
  }
  try {
    recording_->append(lines);
    recording_fails_ = recording_fails_ && lines.empty();
  } catch (const std::exception& error) {
    if (!std::exchange(recording_fails_, true))
      log_error(fmt::format("The recording has a gap from here: {}", error.what()));
  }
}

void Scorer::take(const Arrivals& arrivals) {
  const Routed& routed = arrivals.routed;
  for (const auto& [asset, name] : routed.new_slots) assets_[asset].add_slot(name);
  if (recording_) record(routed.batch);
  for (const Batch::Entry& entry : routed.batch.entries) {
    silence_->heard(entry.source, arrivals.input, arrivals.time);
    assets_[entry.source].take(routed.batch.readings(entry), arrivals.time);
  }
  if (!arrivals.tick && arrivals.time < next_round_) return;
  next_round_ = arrivals.time + 50ms;
  for (LiveAsset& asset : assets_) asset.attend(arrivals.time, arrivals.tick);
  if (arrivals.tick) silence_->check(arrivals.time);
}

void Scorer::work() {
  while (const std::optional<Work> next = queue_.pop()) next->errand ? next->errand() : take(next->arrivals);
  for (LiveAsset& asset : assets_) asset.finish();
}

std::string Scorer::act(const Action& action) {
  const auto asset = std::ranges::find(config_.assets, action.asset, &AssetSettings::name);
  if (asset == config_.assets.end()) throw Error("there is no asset {}", action.asset);
  auto answer = std::make_shared<std::promise<std::string>>();
  std::future<std::string> future = answer->get_future();
  queue_.push({.errand = [this, action, index = asset - config_.assets.begin(), answer = std::move(answer)] {
    try {
      const std::string done = assets_[index].act(action);
      Json record{
          {"action", name_of(action.verb)}, {"asset", action.asset}, {"by", action.by}, {"summary", done}};
      if (!action.sensor.empty()) record["sensor"] = action.sensor;
      if (!action.note.empty()) record["note"] = action.note;
      log_info(fmt::format("{}: {} by {}: {}", action.asset, name_of(action.verb), action.by, done));
      services_.herald.record("action", record, [answer, done] { answer->set_value(done); });
    } catch (const std::exception&) {
      answer->set_exception(std::current_exception());
    }
  }});
  return await(std::move(future));
}

Json Scorer::status() {
  auto answer = std::make_shared<std::promise<Json>>();
  std::future<Json> future = answer->get_future();
  queue_.push({.errand = [this, answer = std::move(answer)] {
    Json assets = Json::array();
    for (const LiveAsset& asset : assets_) assets.push_back(asset.status());
    answer->set_value({{"assets", assets}});
  }});
  return await(std::move(future));
}

void Scorer::reload_models() {
  queue_.push({.errand = [this] {
    ModelFiles files;
    for (LiveAsset& asset : assets_) {
      try {
        if (asset.settings().model)
          log_info(fmt::format("{}: {}", asset.settings().name,
                               asset.reload(files.load(asset.settings()), "SIGHUP")));
      } catch (const std::exception& error) {
        log_error(fmt::format("{}. The model in service stays.", error.what()));
      }
    }
  }});
}

}  // namespace eigenwatch
