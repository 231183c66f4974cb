#include "replay/replay.h"

#include <future>

#include "cli/history_arguments.h"
#include "cli/replay_config.h"
#include "cli/replay_summary.h"
#include "cli/terminal.h"
#include "core/text.h"
#include "core/train/revision.h"
#include "ingest/history/csv.h"
#include "store/model_file.h"

namespace eigenwatch::cli {
namespace {

// "pump-1.model.json" is the model of pump-1.
std::string asset_of(const Path& model) {
  Path stem = model.extension() == ".json" ? model.stem() : model.filename();
  return (stem.extension() == ".model" ? stem.stem() : stem).string();
}

TimedFault parse_fault(const std::string& text, const Model& model, const HistoryReader& history,
                       const Arguments& arguments) {
  const std::vector<std::string> parts = split_fields(text, ',');
  const auto kind = parts.size() >= 4 && parts.size() <= 5 ? from_name<Fault>(parts[1]) : std::nullopt;
  const auto size = kind ? parse_value(parts[2]) : std::nullopt;
  const auto length = parts.size() == 5 ? parse_value(parts[4]) : InjectedFault().length;
  if (!size || !length || !(*length >= 1 && *length < 1e15)) {
    throw UsageError(
        "--inject takes SENSOR,KIND,SIZE,FROM[,SAMPLES], where KIND is one of {}, but was given \"{}\"",
        list_of({kNames<Fault>.begin(), kNames<Fault>.end()}), text);
  }
  return {{.sensor = require_sensor(model, parts[0]),
           .fault = *kind,
           .size = *size,
           .length = static_cast<std::int64_t>(*length)},
          time_in(history, arguments, "--inject", parts[3])};
}

// Loads the model of --model, or of the config's --asset. Preparing a model with many sensors is slow, so it
// overlaps with opening the history.
std::pair<ReplayRequest, HistoryReader> open_asset(const Arguments& arguments) {
  if (arguments.flag("--config")) {
    Site site = open_site(arguments);
    return {std::move(site.requests.front()), std::move(site.history)};
  }
  ReplayRequest request = common_request(arguments);
  request.asset = arguments.text("--asset").value_or(asset_of(arguments.required("--model")));
  const auto model = load_model(arguments.required("--model")).model;
  auto preparing = std::async(std::launch::async, [&] { return std::make_shared<PreparedModel>(model); });
  HistoryReader history = open_history(arguments);
  request.model = preparing.get();
  return {std::move(request), std::move(history)};
}

void run_replay(const Arguments& arguments) {
  if (arguments.flag("--model") == arguments.flag("--config"))
    throw UsageError("replay needs either --model or --config");
  const std::vector<std::string> results{"--scores", "--alerts", "--validated", "--report"};
  refuse_overwriting(arguments, results, {"LOG", "--model", "--config"});
  if (arguments.flag("--config") && !arguments.flag("--asset")) return run_site_replay(arguments);
  auto [request, history] = open_asset(arguments);
  const Model& model = *request.model->model;
  for (const std::string& fault : arguments.all("--inject"))
    request.faults.push_back(parse_fault(fault, model, history, arguments));

  std::map<std::string, OutputFile> outputs;
  bool stdout_taken = false;
  for (const std::string& option : results) {
    if (arguments.flag(option)) outputs.try_emplace(option, arguments.required(option));
    stdout_taken |= is_standard_output(arguments.text(option));
  }
  const auto output = [&](const std::string& option) {
    return outputs.contains(option) ? &outputs.at(option) : nullptr;
  };
  request.scores = output("--scores");
  request.validated = output("--validated");
  request.report = output("--report");
  ReplayedEvents events(output("--alerts"), history.timed(), false);
  request.on_event = std::ref(events);
  Sensitivity sensitivity(request.model);
  if (arguments.flag("--sensitivity"))
    request.on_sample = [&](auto&... seen) { sensitivity.observe(seen...); };

  ProgressBar bar("Replaying");
  const ReplayResult result = replay(history, request, std::ref(bar));
  for (auto& [option, file] : outputs) file.commit();
  bar.erase();
  say(result.read_notes);
  std::vector<std::string> lines = events.lines();
  lines.push_back(summarize_replay(result, history.timed()));
  if (arguments.flag("--sensitivity")) lines.push_back(summarize_sensitivity(sensitivity, model));
  for (const std::string& line : lines) stdout_taken ? say(line) : print(line);
}

}  // namespace

Command replay_command() {
  return {"replay", "Run a history file through a model, and show the alerts that it would have raised",
          "eigenwatch replay february.csv --model pump-1.model.json --alerts alerts.jsonl",
          with_history_options({
              {"--model", "MODEL", "The model file"},
              {"--config", "FILE",
               "A daemon's config file, instead of --model, to replay all of its assets in one pass"},
              {"--asset", "NAME",
               "The asset's name in events (default: from the model file's name). With --config, the one "
               "asset to replay"},
              {"--scores", "FILE", "Write every sample's scores to this file, as CSV"},
              {"--alerts", "FILE", "Write the alert events to this file, as JSON Lines"},
              {"--report", "FILE.html",
               "Write a self-contained HTML report, with charts and the evidence for every alert"},
              {"--validated", "FILE",
               "Write the readings to this file as CSV, with faulty ones replaced by flagged estimates"},
              {"--labels", "COL",
               "Compare the alerts with this column of known faults, which is 0 in normal operation"},
              {"--inject", "SENSOR,KIND,SIZE,FROM[,SAMPLES]...",
               "Add a simulated fault to the readings, like TI-101,bias,2.5,2026-03-01T08:00"},
              {"--sensitivity", "", "Find the smallest bias that would be detected on each sensor"},
              {"--partial", "", "Continue even if the history file lacks some of the model's sensors"},
              {"--silence", kDurationValue,
               "Raise an alert after this long without data; 0 for never (default: the longer of 10 periods "
               "and 5s)"},
          }),
          run_replay};
}

}  // namespace eigenwatch::cli
