#include "cli/replay_config.h"

#include "cli/history_arguments.h"
#include "cli/replay_summary.h"
#include "cli/terminal.h"
#include "replay/config_replay.h"

namespace eigenwatch::cli {

ReplayRequest common_request(const Arguments& arguments) {
  return {.max_age = arguments.duration("--max-age"),
          .silence = arguments.duration("--silence"),
          .partial = arguments.flag("--partial"),
          .labels = arguments.text("--labels")};
}

Site open_site(const Arguments& arguments) {
  const ReplayRequest common = common_request(arguments);
  const Config config = load_config(arguments.required("--config"), Secrets::kSkip);
  HistoryReader history = open_history(arguments, !arguments.flag("--asset"));
  ConfigReplay plan = plan_replay(history, config, common, arguments.text("--asset"));
  say(plan.notes);
  return {std::move(history), std::move(plan.requests)};
}

void run_site_replay(const Arguments& arguments) {
  for (const char* option :
       {"--scores", "--validated", "--report", "--labels", "--inject", "--sensitivity"}) {
    if (arguments.flag(option))
      throw UsageError("{} works on one asset at a time; choose the asset with --asset", option);
  }
  Site site = open_site(arguments);
  std::optional<OutputFile> file;
  if (arguments.flag("--alerts")) file.emplace(arguments.required("--alerts"));
  ReplayedEvents events(file ? &*file : nullptr, site.history.timed(), true);
  for (ReplayRequest& request : site.requests) request.on_event = std::ref(events);

  ProgressBar bar("Replaying");
  const std::vector<ReplayResult> results = replay(site.history, site.requests, std::ref(bar));
  if (file) file->commit();
  bar.erase();
  say(results.front().read_notes);
  std::vector<std::string> lines = events.lines();
  lines.push_back(summarize_site(site.requests, results));
  for (const std::string& line : lines)
    is_standard_output(arguments.text("--alerts")) ? say(line) : print(line);
}

}  // namespace eigenwatch::cli
