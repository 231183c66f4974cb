#include <set>

#include "daemon/app/dry_run.h"

#include "core/text.h"
#include "daemon/asset/model_manager.h"
#include "daemon/base/signals.h"
#include "daemon/pipeline/receiver.h"
#include "io/log.h"

namespace eigenwatch {
namespace {

constexpr std::size_t kMostTagsInReport = 50000;

}  // namespace

TagReport dry_run(const Config& config, Duration length) {
  const Wakeup& signals = catch_signals();
  ModelCache cache;
  load_all(config, cache);
  TagReport tag_report;
  Metrics metrics;
  const SystemClock clock;
  Receiver receiver(config, metrics, clock, false, [&](const InputBatch& input_batch) {
    if (input_batch.refusals) tag_report.refusals = *input_batch.refusals;
    for (std::size_t reason = 0; reason < input_batch.routed.rejected.size(); ++reason) {
      if (const std::uint64_t count = input_batch.routed.rejected[reason])
        tag_report.rejected[std::string(kNames<Rejection>[reason])] += count;
    }
  });
  std::vector<ModelManager> model_managers;
  for (const AssetSettings& asset : config.assets) {
    const LoadedModel& ready =
        model_managers.emplace_back(asset, ModelStore(config.state_dir), cache).in_service();
    receiver.reader().expect(asset.name, ready ? ready.model().known_names() : std::vector<std::string>(),
                             !ready);
  }
  log_info(fmt::format("Listening on {} for {}.", list_of(receiver.addresses()), format_duration(length)));

  receiver.reader().router().on_match = [&](const Router::Match& match) {
    const std::pair<std::string, std::string> key(match.asset, match.reading.tag.substr(0, 1024));
    if (tag_report.tags.size() == kMostTagsInReport && !tag_report.tags.contains(key)) return;
    TagReport::Tag& entry = tag_report.tags[key];
    entry.sensor = match.sensor != nullptr ? *match.sensor : "";
    entry.value = match.reading.value;
    entry.missing += is_missing(entry.value) ? 1 : 0;
    entry.time = match.time;
    entry.last_time = match.time.value_or(clock.wall());
    entry.lag = elapsed(entry.last_time, clock.wall());
    if (entry.readings++ == 0) entry.first_time = entry.last_time;
  };
  for (const SteadyTime end = steady_now() + length; steady_now() < end && !is_stop_requested();)
    receiver.poll(signals);
  receiver.drain();

  std::set<std::pair<std::string, std::string>> seen;
  for (const auto& [key, tag] : tag_report.tags) seen.emplace(key.first, tag.sensor);
  for (std::size_t i = 0; i < model_managers.size(); ++i) {
    const std::string& asset = config.assets[i].name;
    for (const Sensor& sensor : model_managers[i].in_service()
                                    ? model_managers[i].in_service().model().sensors
                                    : std::vector<Sensor>()) {
      const auto was_seen = [&](const std::string& name) { return seen.contains({asset, name}); };
      if (sensor.role != Role::kRetired && !was_seen(sensor.name) &&
          std::ranges::none_of(sensor.aliases, was_seen)) {
        tag_report.missing[asset].push_back(sensor.name);
      }
    }
  }
  return tag_report;
}

}  // namespace eigenwatch
