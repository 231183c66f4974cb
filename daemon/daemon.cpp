#include "daemon/daemon.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <systemd/sd-daemon.h>

#include <csignal>
#include <set>

#include "core/error.h"
#include "core/text.h"
#include "core/version.h"
#include "daemon/http/client.h"
#include "daemon/http/server.h"
#include "daemon/journal.h"
#include "daemon/scorer.h"
#include "daemon/signals.h"
#include "io/digest.h"

namespace eigenwatch {
namespace {

constexpr std::size_t kMostTagsInCensus = 50000;

File lock_state(const Path& folder) {
  std::error_code error;
  if (std::filesystem::create_directories(folder, error))
    std::filesystem::permissions(folder, std::filesystem::perms(0750), error);
  if (error) throw Error("cannot create the state folder {}: {}", folder.string(), error.message());
  File lock = File::open(folder / "lock", O_WRONLY | O_CREAT, 0600);
  if (!lock.try_lock()) throw Error("another daemon is using the state folder {}", folder.string());
  return lock;
}

std::string api_token(const Path& state_dir) {
  const Path path = token_file(state_dir);
  if (!std::filesystem::exists(path)) write_file_atomically(path, random_secret() + '\n', 0600);
  std::string token(trim(read_file(path)));
  if (token.size() < 16)
    throw Error("the token in {} is too short; remove the file to have a new one made", path.string());
  return token;
}

std::vector<ModelOffice> open_offices(const Config& config, const ModelShelf& shelf) {
  ModelFiles files;
  std::vector<ModelOffice> offices;
  for (const AssetSettings& asset : config.assets) {
    const ReadyModel& ready = offices.emplace_back(asset, shelf, files).in_service();
    for (const auto& [tag, sensor] : asset.tags) {
      if (!asset.model || ready.model().find_sensor(sensor)) continue;
      throw Error("assets.{}.tags maps {} to {}, which the model does not have", asset.name, tag, sensor);
    }
  }
  return offices;
}

void expect_sensors(const std::vector<ModelOffice>& offices, Receiver& receiver) {
  for (std::size_t i = 0; i < offices.size(); ++i) {
    const ReadyModel& ready = offices[i].in_service();
    receiver.expect(i, ready ? names_in_messages(ready.model()) : std::vector<std::string>(), !ready);
  }
}

void serve(const Config& config, Receiver& receiver, Herald& herald, Scorer& scorer, HttpServer* http,
           const Wakeup& signals) {
  const Json endpoints{{"inputs", receiver.addresses()},
                       {"outputs", herald.addresses()},
                       {"http", http != nullptr ? Json(http->address()) : Json()}};
  write_file_atomically(endpoints_file(config.state_dir), to_text(endpoints, 2) + '\n', 0640);
  const std::string status = fmt::format("Watching {} on {}.", count_of(config.assets.size(), "asset"),
                                         list_of(receiver.addresses()));
  log_info(status);
  if (!herald.addresses().empty()) log_info(fmt::format("Alerts go to {}.", list_of(herald.addresses())));
  if (http != nullptr) log_info(fmt::format("Metrics are at {}/metrics.", http->address()));
  sd_notify(0, ("READY=1\nSTATUS=" + printable(status)).c_str());

  const Receiver::Sink sink = [&](Arrivals arrivals) { scorer.submit(std::move(arrivals)); };
  while (!is_stop_requested()) {
    if (take_reload_request()) scorer.reload_models();
    receiver.poll(sink, signals);
  }
  sd_notify(0, "STOPPING=1");
  receiver.drain(sink);
  std::filesystem::remove(endpoints_file(config.state_dir));
}

}  // namespace

void run_daemon(const Config& config) {
  const Wakeup& signals = catch_signals();
  // A peer that hangs up and a file that cannot grow are errors to handle, not reasons to die.
  for (const int ignored : {SIGPIPE, SIGXFSZ}) std::signal(ignored, SIG_IGN);
  const ModelShelf shelf(config.state_dir);
  std::vector<ModelOffice> offices = open_offices(config, shelf);
  const File lock = lock_state(config.state_dir);

  Metrics metrics;
  std::optional<HttpServer> http;
  if (config.http) http.emplace(*config.http);
  Receiver receiver(config, metrics, true);
  expect_sensors(offices, receiver);
  Herald herald(config, metrics);
  herald.record("start", {{"version", kVersion}, {"config", config.hash}});
  {
    Workshop workshop;
    const auto expect = [&](std::size_t asset, std::vector<std::string> sensors) {
      receiver.expect(asset, std::move(sensors), false);
    };
    Scorer scorer(config, std::move(offices), receiver.addresses(), {metrics, herald, workshop, expect});
    // The server's handlers use the scorer, so it must stop first, however this block is left.
    const std::unique_ptr<HttpServer, void (*)(HttpServer*)> running(
        http ? &*http : nullptr, [](HttpServer* server) { server->stop(); });
    if (http) {
      const auto unready = [&]() -> std::optional<std::string> {
        if (is_stop_requested()) return "stopping";
        return herald.is_degraded() ? std::optional("the audit log cannot be written") : std::nullopt;
      };
      http->start({[&] { return metrics.expose(); }, unready, [&] { return scorer.status(); },
                   [&](const Action& action) { return scorer.act(action); }},
                  api_token(config.state_dir));
    }
    serve(config, receiver, herald, scorer, running.get(), signals);
  }
  herald.record("stop", Json::object());
  log_info("Stopped.");
}

std::vector<std::string> check_daemon(const Config& config) {
  const ModelShelf shelf(config.state_dir);
  const std::vector<ModelOffice> offices = open_offices(config, shelf);
  std::vector<std::string> lines;
  for (std::size_t i = 0; i < offices.size(); ++i) {
    const AssetSettings& asset = config.assets[i];
    const ReadyModel& ready = offices[i].in_service();
    lines.push_back(ready ? fmt::format("{}: model {} of {}", asset.name, short_hash(ready.model().hash),
                                        count_of(ready.model().sensors.size(), "sensor"))
                          : fmt::format("{}: learns from its first {}", asset.name,
                                        count_of(asset.learn->samples, "sample")));
  }
  return lines;
}

TagCensus dry_run(const Config& config, Duration length) {
  const Wakeup& signals = catch_signals();
  const ModelShelf shelf(config.state_dir);
  const std::vector<ModelOffice> offices = open_offices(config, shelf);
  Metrics metrics;
  Receiver receiver(config, metrics, false);
  expect_sensors(offices, receiver);
  log_info(fmt::format("Listening on {} for {}.", list_of(receiver.addresses()), format_duration(length)));

  TagCensus census;
  receiver.router().on_match = [&](std::string_view asset, std::string_view tag, const std::string* sensor) {
    const std::pair<std::string, std::string> key(asset, tag.substr(0, 1024));
    if (census.tags.size() == kMostTagsInCensus && !census.tags.contains(key)) return;
    TagCensus::Tag& entry = census.tags[key];
    entry.sensor = sensor != nullptr ? *sensor : "";
    ++entry.readings;
  };
  const auto count_rejections = [&](const Arrivals& arrivals) {
    for (std::size_t reason = 0; reason < arrivals.routed.rejected.size(); ++reason) {
      if (const std::uint64_t count = arrivals.routed.rejected[reason])
        census.rejected[std::string(kNames<Rejection>[reason])] += count;
    }
  };
  for (const SteadyTime end = steady_now() + length; steady_now() < end && !is_stop_requested();)
    receiver.poll(count_rejections, signals);
  receiver.drain(count_rejections);

  std::set<std::pair<std::string, std::string>> heard;
  for (const auto& [key, tag] : census.tags) heard.emplace(key.first, tag.sensor);
  for (std::size_t i = 0; i < offices.size(); ++i) {
    const std::string& asset = config.assets[i].name;
    for (const Sensor& sensor :
         offices[i].in_service() ? offices[i].in_service().model().sensors : std::vector<Sensor>()) {
      const auto was_heard = [&](const std::string& name) { return heard.contains({asset, name}); };
      if (sensor.role != Role::kRetired && !was_heard(sensor.name) &&
          std::ranges::none_of(sensor.aliases, was_heard)) {
        census.unheard[asset].push_back(sensor.name);
      }
    }
  }
  return census;
}

}  // namespace eigenwatch
