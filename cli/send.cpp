#include <set>
#include <thread>

#include "cli/curve_arguments.h"
#include "cli/history_arguments.h"
#include "cli/nats_arguments.h"
#include "cli/terminal.h"
#include "core/size_limits.h"
#include "core/text.h"
#include "ingest/decode/encoder.h"
#include "ingest/value.h"
#include "io/clock.h"
#include "io/user_text.h"
#include "transport/nats/nats_endpoints.h"
#include "transport/zmq/zmq_sender.h"

namespace eigenwatch::cli {
namespace {

// Delays each reading until it is due, at a multiple of the recorded speed.
class Pacer {
 public:
  explicit Pacer(std::optional<double> speed) : speed_(speed) {}

  void wait_for(Time time) {
    if (!speed_) return;
    due_ += std::chrono::duration<double>(std::max(to_seconds(elapsed(last_.value_or(time), time)), 0.0) /
                                          *speed_);
    last_ = time;
    std::this_thread::sleep_until(start_ + due_);
  }

 private:
  std::optional<double> speed_;
  std::optional<Time> last_;
  SteadyTime start_ = steady_now();
  std::chrono::duration<double> due_{};
};

// Returns how many messages it gave to `send`.
std::size_t play(HistoryReader& history, const std::string& asset, std::optional<double> speed,
                 const std::function<void(std::string_view)>& send) {
  const std::vector<std::size_t> tags = history.sensor_tags();
  std::vector<std::string> names;
  for (const std::size_t tag : tags) names.push_back(history.tags()[tag]);
  const MessageEncoder encoder(asset, names);
  Pacer pacer(speed);
  ProgressBar bar("Sending");
  std::string message;
  std::size_t sent = 0;
  const auto take = [&](const Readings& readings) {
    message.clear();
    encoder.encode(readings, message);
    pacer.wait_for(readings.time);
    send(message);
    ++sent;
  };
  history.read(select_tags(history, tags), take, std::ref(bar));
  return sent;
}

// The feed that the asset's readings go to. Without an asset, the one feed that all of the config's assets
// share.
std::string feed_of(const std::optional<Config>& config, const std::string& asset) {
  std::set<std::string> feeds;
  for (const AssetSettings& one : config ? config->assets : std::vector<AssetSettings>()) {
    if (asset.empty() || one.name == asset) feeds.insert(one.feed);
  }
  if (feeds.size() == 1) return *feeds.begin();
  if (asset.empty())
    throw UsageError("to send to a fleet, give --asset, or a --config in which all assets share one feed");
  if (config) throw Error("{} has no asset {}", config->file.string(), asset);
  return asset;
}

// Each send waits for the broker to store it, so at full speed messages go in batches.
std::size_t play_to_cluster(const Arguments& arguments, HistoryReader& history, const std::string& asset,
                            std::optional<double> speed, Duration timeout) {
  constexpr std::size_t kBatchBytes = 128 << 10;
  const auto [settings, config] = cluster_settings_for(arguments.required("--to"), arguments);
  const std::string feed = feed_of(config, asset);
  NatsSender sender(settings, timeout);
  std::string batch;
  const auto flush = [&] {
    if (!batch.empty()) sender.send(feed, std::exchange(batch, {}) + ']');
  };
  const std::size_t sent = play(history, asset, speed, [&](std::string_view message) {
    if (batch.size() + message.size() > kBatchBytes) flush();
    (batch += batch.empty() ? '[' : ',') += message;
    if (speed) flush();
  });
  flush();
  return sent;
}

void run_send(const Arguments& arguments) {
  const std::string pace = arguments.text("--speed").value_or("max");
  const std::optional<double> speed = is_digit(pace[0]) || pace[0] == '.' ? parse_value(pace) : std::nullopt;
  if (pace != "max" && !(speed > 0)) throw UsageError("--speed takes a number above 0, or max");
  const std::string asset = arguments.text("--asset").value_or("");
  if (arguments.text("--asset") == "" || asset.size() > kMaxNameBytes)
    throw UsageError("--asset takes a name of 1 to {} bytes", kMaxNameBytes);
  const ZmqSettings settings{arguments.text("--socket").value_or("push"), arguments.flag("--bind"),
                             arguments.required("--to"), curve_of(arguments)};
  const Duration timeout = std::min<Duration>(arguments.duration("--wait").value_or(std::chrono::seconds(10)),
                                              std::chrono::days(1));

  HistoryReader history = open_history(arguments);
  std::size_t sent = 0;
  if (is_nats(settings.endpoint)) {
    sent = play_to_cluster(arguments, history, asset, speed, timeout);
  } else {
    ZmqSender sender(settings, std::chrono::ceil<std::chrono::milliseconds>(timeout));
    sent = play(history, asset, speed,
                std::bind_front(&ZmqSender::send, &sender, settings.socket == "pub" ? asset : ""));
    sender.finish();
  }
  say(history.read_notes());
  print(fmt::format("Sent {} to {}{}.", count_of(sent, "message"), settings.endpoint,
                    asset.empty() ? "" : ", as " + asset));
}

}  // namespace

Command send_command() {
  return {
      "send", "Send a history file to a running daemon, as live readings",
      "eigenwatch send february.csv --to tcp://127.0.0.1:5560 --asset pump-1 --speed 60",
      with_history_options(with_curve_options(
          {{"--to", "ENDPOINT", "The daemon's ZeroMQ input, or nats://HOST:PORT for a fleet",
            Option::kRequired},
           {"--config", "FILE", "A fleet's config file, which gives its name, credentials and feeds"},
           {"--asset", "NAME",
            "The asset that the readings belong to (default: the daemon finds it from each tag)"},
           {"--speed", "X|max", "How fast to send, as a multiple of the recorded speed (default: max)"},
           {"--socket",
            {"push|pub", Value::kChoice},
            "The ZeroMQ socket type: push for a daemon's pull input, pub for a sub input (default: push)"},
           {"--bind", "", "Listen on the endpoint, for a daemon whose input connects to it"},
           {"--wait", kDurationValue, "How long to wait for the daemon (default: 10s)"}})),
      run_send};
}

}  // namespace eigenwatch::cli
