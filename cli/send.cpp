#include <thread>

#include "cli/curve_arguments.h"
#include "cli/log_arguments.h"
#include "cli/terminal.h"
#include "core/limits.h"
#include "core/text.h"
#include "daemon/clock.h"
#include "daemon/transport/zmq_sender.h"
#include "ingest/message/encoder.h"

namespace eigenwatch::cli {
namespace {

// Holds each reading back until its turn, at a multiple of the log's own pace.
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

void run_send(const Arguments& arguments) {
  const std::optional<double> speed =
      arguments.text("--speed").value_or("max") == "max" ? std::nullopt : arguments.number("--speed");
  if (speed && *speed <= 0) throw UsageError("--speed takes a number above 0, or max");
  const std::string asset = arguments.text("--asset").value_or("");
  if (arguments.text("--asset") == "" || asset.size() > kMaxNameBytes)
    throw UsageError("--asset takes a name of 1 to {} bytes", kMaxNameBytes);
  const ZmqSettings settings{arguments.text("--socket").value_or("push"), arguments.flag("--bind"),
                             arguments.required("--to"), curve_of(arguments)};
  if (settings.socket != "push" && settings.socket != "pub") throw UsageError("--socket takes push or pub");
  const Duration patience = arguments.duration("--wait").value_or(std::chrono::seconds(10));

  Log log = open_log(arguments);
  const std::vector<std::size_t> tags = log.sensor_tags();
  std::vector<std::string> names;
  for (const std::size_t tag : tags) names.push_back(log.tags()[tag]);
  const MessageEncoder encoder(asset, names);
  ZmqSender sender(settings, std::chrono::ceil<std::chrono::milliseconds>(
                                 std::min<Duration>(patience, std::chrono::days(1))));
  const std::string topic = settings.socket == "pub" ? asset : "";

  Pacer pacer(speed);
  ProgressBar bar("Sending");
  std::string message;
  std::size_t sent = 0;
  const auto send = [&](const Readings& readings) {
    message.clear();
    encoder.encode(readings, message);
    pacer.wait_for(readings.time);
    sender.send(topic, message);
    ++sent;
  };
  log.read(select_tags(log, tags), send, std::ref(bar));
  sender.finish();
  bar.erase();
  say(log.account());
  print(fmt::format("Sent {} to {}{}.", count_of(sent, "message"), settings.endpoint,
                    asset.empty() ? "" : ", as " + asset));
}

}  // namespace

Command send_command() {
  return {"send", "Play a log into a running daemon",
          "eigenwatch send february.csv --to tcp://127.0.0.1:5560 --asset pump-1 --speed 60",
          with_log_options(with_curve_options(
              {{"--to", "ENDPOINT", "The daemon's ZeroMQ input", Option::kRequired},
               {"--asset", "NAME", "The asset that the log is of (default: each tag finds its own)"},
               {"--speed", "X|max", "A multiple of the log's own pace (default: max)"},
               {"--socket", "push|pub", "push for a pull input, pub for a sub input (default: push)"},
               {"--bind", "", "Listen, for a daemon that connects"},
               {"--wait", "DURATION", "How long to wait for the daemon (default: 10s)"}})),
          run_send};
}

}  // namespace eigenwatch::cli
