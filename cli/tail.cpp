#include <unistd.h>

#include "cli/command.h"
#include "cli/event_feed.h"
#include "cli/terminal.h"
#include "daemon/signals.h"

namespace eigenwatch::cli {
namespace {

void run_tail(const Arguments& arguments) {
  const std::optional<std::string> asset = arguments.text("--asset");
  std::optional<int> left = arguments.whole("--count");
  const bool as_json = arguments.flag("--json") || isatty(STDOUT_FILENO) == 0;
  const Wakeup& signals = catch_signals();
  EventFeed feed(arguments.required("ENDPOINT"), asset ? "alerts/" + *asset + "/" : "alerts/",
                 arguments.flag("--bind"));
  say(fmt::format("Waiting for events from {}; Ctrl-C ends.", arguments.required("ENDPOINT")));
  while (left != 0 && !is_stop_requested() && !take_reload_request()) {
    for (const std::string& message : feed.next(std::chrono::seconds(1), signals)) {
      if (left == 0) break;
      print(as_json ? message : event_line(try_parse_json(message)));
      if (left) --*left;
    }
  }
}

}  // namespace

Command tail_command() {
  return {"tail",
          "Print alert events as a daemon publishes them",
          "eigenwatch tail tcp://127.0.0.1:5561",
          {{"ENDPOINT", "ENDPOINT", "The daemon's ZeroMQ output", Option::kRequired},
           {"--asset", "NAME", "Only this asset's"},
           {"--count", "N", "End after this many"},
           {"--json", "", "As JSON Lines, which is the default unless writing to a terminal"},
           {"--bind", "", "Listen, for a daemon that connects"}},
          run_tail};
}

}  // namespace eigenwatch::cli
