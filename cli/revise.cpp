#include <algorithm>

#include "cli/history_arguments.h"
#include "cli/model_report.h"
#include "cli/terminal.h"
#include "core/train/revision.h"
#include "ingest/history/tag_sheet.h"
#include "replay/replay.h"
#include "store/model_file.h"

namespace eigenwatch::cli {
namespace {

// Measures each sensor's offset from the others, on history recorded since it was recalibrated.
void rebaseline_from_history(const Arguments& arguments, Model& model) {
  constexpr std::int64_t kLeastSamples = 20;
  std::vector<std::size_t> sensors;
  for (const std::string& name : arguments.list("--rebaseline")) {
    sensors.push_back(require_sensor(model, name));
    require_rebaselinable(model, sensors.back());
  }
  HistoryReader history = open_history(arguments);
  ReplayRequest request{.model = std::make_shared<PreparedModel>(std::make_shared<const Model>(model)),
                        .max_age = arguments.duration("--max-age")};
  request.before = [&](Monitor& monitor) {
    for (const std::size_t sensor : sensors) monitor.begin_rebaseline(sensor);
  };
  request.after = [&](Monitor& monitor) {
    for (const auto& [sensor, sum, count] : monitor.rebaselining()) {
      if (count < kLeastSamples) {
        throw Error(
            "only {} samples have a reading of {} while the other sensors are normal, and a baseline needs "
            "{}",
            count, model.sensors[sensor].name, kLeastSamples);
      }
      rebaseline(model, sensor, sum / static_cast<double>(count));
    }
  };
  say(replay(history, request, {}).read_notes);
}

void run_revise(const Arguments& arguments) {
  if (arguments.flag("--rebaseline") != arguments.flag("LOG"))
    throw UsageError(
        "--rebaseline and LOG must be given together: LOG is a history file recorded since the "
        "recalibration");
  const std::vector<std::string> changes{"--rebaseline", "--retire", "--rename", "--tags"};
  if (std::ranges::none_of(changes, [&](const std::string& option) { return arguments.flag(option); })) {
    throw UsageError("there is nothing to revise; give --rebaseline, --retire, --rename or --tags");
  }
  refuse_overwriting(arguments, {"--out"}, {"LOG", "--tags"});
  Model model = revision_of(*load_model(arguments.required("--model")).model);
  for (const auto& [from, to] : arguments.pairs("--rename")) rename(model, require_sensor(model, from), to);
  for (const std::string& name : arguments.list("--retire")) retire(model, require_sensor(model, name));
  if (const auto path = arguments.text("--tags"))
    apply_tag_sheet(read_tag_sheet(*path, arguments.text("--encoding")), model.sensors);
  if (arguments.flag("--rebaseline")) rebaseline_from_history(arguments, model);
  write_model(encode_model(std::move(model)), arguments.required("--out"));
}

}  // namespace

Command revise_command() {
  return {"revise", "Rebaseline, retire, rename or describe sensors of a model, without a new fit",
          "eigenwatch revise since-monday.csv --model pump-1.model.json --rebaseline TI-101 --out "
          "pump-1.model.json",
          with_history_options(
              {{"--model", "MODEL", "The model to start from", Option::kRequired},
               {"--out", "MODEL", "The model file to write", Option::kRequired},
               {"--rebaseline", "SENSOR,...",
                "Measure these sensors' offsets from the others in LOG, and accept them as normal"},
               {"--retire", "SENSOR,...",
                "Remove these sensors from the model, so that their readings are no longer expected"},
               {"--rename", "OLD=NEW...", "Give a sensor a new name, and keep the old one as an alias"},
               {"--tags", "FILE", "A CSV tag sheet with descriptions, units, instrument ranges and aliases"}},
              Option::kOptional),
          run_revise};
}

}  // namespace eigenwatch::cli
