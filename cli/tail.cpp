#include <unistd.h>

#include "cli/curve_arguments.h"
#include "cli/event_feed.h"
#include "cli/nats_arguments.h"
#include "cli/terminal.h"
#include "config/config.h"
#include "core/text.h"
#include "daemon/api/client.h"
#include "daemon/base/signals.h"
#include "io/clock.h"
#include "store/event_json.h"
#include "transport/nats/nats_names.h"

namespace eigenwatch::cli {
namespace {

using namespace std::chrono_literals;

class Printer {
 public:
  explicit Printer(const Arguments& arguments)
      : asset_(arguments.text("--asset")),
        left_(arguments.whole("--count")),
        as_json_(arguments.flag("--json") || isatty(STDOUT_FILENO) == 0) {}

  [[nodiscard]] bool is_done() const { return left_ == 0; }

  void print(Json event, std::uint64_t sequence) {
    if (is_done() || (asset_ && event.value("asset", Json()) != *asset_)) return;
    if (sequence > 0) event["sequence"] = sequence;
    cli::print(as_json_ ? to_text(event) : event_line(event));
    if (left_) --*left_;
  }

 private:
  std::optional<std::string> asset_;
  std::optional<int> left_;
  bool as_json_;
};

// Prints events in order, once each. It fetches missed events over HTTP if it can, and otherwise reports the
// gap.
class Tail {
 public:
  explicit Tail(const Arguments& arguments) : printer_(arguments), last_(arguments.whole("--after")) {
    if (arguments.flag("--config")) state_dir_ = load_state_dir(arguments.required("--config"));
    if (last_ && !state_dir_) throw UsageError("--after needs --config, to find the daemon's HTTP server");
  }

  [[nodiscard]] bool is_done() const { return printer_.is_done(); }

  void take(const Json& event) {
    if (!event.is_object()) return;
    const auto sequence = event.value("sequence", std::uint64_t{0});
    if (last_ && sequence > *last_ + 1) catch_up();
    if (sequence == 0 || sequence > fetched_) show(event);
  }

  void catch_up() {
    if (!state_dir_) return;
    try {
      for (bool more = true; more && !is_done();) {
        const Json answer = get_from_daemon(*state_dir_, "/api/events",
                                            {{"after", std::to_string(last_.value_or(UINT64_MAX))}});
        if (!last_ || answer["last"] < *last_) last_ = fetched_ = answer["last"];
        more = !answer["events"].empty();
        for (const Json& event : answer["events"]) {
          fetched_ = event["sequence"];
          show(event);
        }
      }
      problem_.clear();
    } catch (const Error& error) {
      if (std::exchange(problem_, error.what()) != problem_)
        say("Cannot fetch missed events yet: " + problem_);
    }
  }

 private:
  void show(const Json& event) {
    const auto sequence = event.value("sequence", std::uint64_t{0});
    if (last_ && sequence > *last_ + 1) {
      say(fmt::format("Missed {} after number {}.{}", count_of(sequence - *last_ - 1, "event"), *last_,
                      state_dir_ ? "" : " Give --config to fetch missed events."));
    }
    last_ = sequence;
    printer_.print(event, sequence);
  }

  Printer printer_;
  std::optional<std::uint64_t> last_;
  std::optional<Path> state_dir_;
  std::uint64_t fetched_ = 0;  // events up to this number were fetched over HTTP
  std::string problem_;
};

// Reads a fleet's events from its JetStream stream, which keeps every record under its own sequence number.
void tail_cluster(const Arguments& arguments) {
  const NatsSettings settings = cluster_settings_for(arguments.required("ENDPOINT"), arguments).first;
  const std::string stream = NatsNames{settings.name}.events_stream();
  NatsClient client(settings);
  Printer printer(arguments);
  const Wakeup& signals = catch_signals();
  std::optional<std::uint64_t> last = arguments.whole("--after");
  for (std::string problem; !printer.is_done() && !is_stop_requested() && !take_reload_request();) {
    try {
      const NatsClient::Extent extent = client.extent(stream);
      if (!last) say(fmt::format("Waiting for events in {}. Press Ctrl-C to stop.", stream));
      last = std::max(last.value_or(extent.last_sequence) + 1, extent.first_sequence) - 1;
      for (; *last < extent.last_sequence && !printer.is_done() && !is_stop_requested(); ++*last) {
        Json record = try_parse_json(client.at(stream, *last + 1).value_or(""));
        if (record.is_object() && record["type"] == "alert")
          printer.print(event_in(std::move(record)), *last + 1);
      }
      problem.clear();
    } catch (const BrokerError& error) {
      if (std::exchange(problem, error.what()) != problem)
        say(fmt::format("Cannot read {} yet: {}", stream, problem));
    }
    if (!printer.is_done()) wait_for_any({signals.descriptor()}, 250ms);
  }
}

void run_tail(const Arguments& arguments) {
  if (is_nats(arguments.required("ENDPOINT"))) return tail_cluster(arguments);
  Tail tail(arguments);
  const Wakeup& signals = catch_signals();
  // Subscribes to all assets even with --asset, because a gap shows only in the whole sequence.
  EventFeed feed({"sub", arguments.flag("--bind"), arguments.required("ENDPOINT"), curve_of(arguments)});
  say(fmt::format("Waiting for events from {}. Press Ctrl-C to stop.", arguments.required("ENDPOINT")));
  for (SteadyTime next_look; !tail.is_done() && !is_stop_requested() && !take_reload_request();) {
    if (steady_now() >= next_look) {
      tail.catch_up();  // if the last event was missed, no later one shows the gap
      next_look = steady_now() + 2s;
      continue;
    }
    for (const std::string& message : feed.next(1s, signals)) tail.take(try_parse_json(message));
  }
}

}  // namespace

Command tail_command() {
  return {
      "tail", "Print alert events as a daemon publishes them", "eigenwatch tail tcp://127.0.0.1:5561",
      with_curve_options(
          {{"ENDPOINT", "ENDPOINT", "The daemon's ZeroMQ output, or nats://HOST:PORT for a fleet",
            Option::kRequired},
           {"--asset", "NAME", "Print only the events of this asset"},
           {"--count", kWholeValue, "Exit after printing this many events"},
           {"--json", "", "Print JSON Lines (the default when the output is not a terminal)"},
           {"--config", "FILE",
            "The daemon's config file, used to fetch missed events over HTTP, or for a fleet's credentials"},
           {"--after", kWholeValue, "Start with the first event after this sequence number"},
           {"--bind", "", "Listen on the endpoint, for a daemon whose output connects to it"}}),
      run_tail};
}

}  // namespace eigenwatch::cli
