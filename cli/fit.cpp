#include "replay/fit.h"

#include "cli/learning_arguments.h"
#include "cli/model_report.h"
#include "cli/terminal.h"
#include "config/running_rule.h"
#include "ingest/history/tag_sheet.h"
#include "store/model_file.h"

namespace eigenwatch::cli {
namespace {

FitOptions options_of(const Arguments& arguments, const Model* prior) {
  FitOptions options{.components = arguments.whole("--components"),
                     .variance = arguments.number("--variance"),
                     .settle = arguments.duration("--settle").value_or(Duration::zero()),
                     .mode_column = arguments.text("--mode-column"),
                     .drivers = arguments.list("--drivers"),
                     .forget = arguments.number("--forget").value_or(0)};
  options.false_alarm_rate = prior != nullptr ? prior->false_alarm_rate : false_alarm_rate_of(arguments);
  options.max_modes = arguments.whole("--max-modes").value_or(options.max_modes);
  try {
    if (const auto rule = arguments.text("--running")) options.running = parse_running_rule(*rule);
    validate(options);
  } catch (const Error& error) {
    throw UsageError("{}", error.what());
  }
  return options;
}

// An update keeps the model's sensors, period and conditions.
void refuse_misplaced(const Arguments& arguments) {
  if (!arguments.flag("--update")) {
    if (arguments.flag("--forget")) throw UsageError("--forget can only be used with --update");
    return;
  }
  for (const char* option : {"--ignore", "--running", "--settle", "--mode-column", "--drivers", "--period",
                             "--resample", "--tags", "--rename", "--false-alarm-rate"}) {
    if (arguments.flag(option))
      throw UsageError(
          "{} cannot be used with --update, which keeps the model's own setting; fit a new model, or see "
          "`eigenwatch revise --help`",
          option);
  }
}

void run_fit(const Arguments& arguments) {
  refuse_misplaced(arguments);
  refuse_overwriting(arguments, {"--out"}, {"LOG", "--tags"});
  FitRequest request{.sampling = sampling_of(arguments),
                     .renamings = arguments.pairs("--rename"),
                     .settings = settings_of(arguments)};
  if (const auto path = arguments.text("--update")) request.prior = load_model(*path).model;
  request.options = options_of(arguments, request.prior.get());
  if (const auto path = arguments.text("--tags"))
    request.tag_sheet = read_tag_sheet(*path, arguments.text("--encoding"));
  HistoryReader history = open_history(arguments);
  request.times = times_of(arguments, history);
  if (!request.prior) request.tags = sensor_tags_without(history, arguments.list("--ignore"));

  ProgressBar bar("Fitting");
  FitResult result = fit(history, std::move(request), std::ref(bar));
  bar.erase();
  say(result.read_notes);
  write_model(encode_model(std::move(result.model)), arguments.required("--out"));
}

}  // namespace

Command fit_command() {
  return {
      "fit", "Fit a model on a history file of normal operation",
      "eigenwatch fit january.csv --out pump-1.model.json",
      with_history_options(with_learning_options({
          {"--out", "MODEL", "The model file to write", Option::kRequired},
          {"--components", kWholeValue,
           "The number of principal components behind T² and SPE (default: the best on held-out data)"},
          {"--variance",
           {"SHARE", Value::kNumber},
           "Keep as many components as explain this share of the variance, like 0.9"},
          {"--running", "'TAG>X'", "Learn and monitor only while this condition is true, like 'SPEED>100'"},
          {"--settle", kDurationValue,
           "How long the --running condition must be true before samples count, like 30m"},
          {"--mode-column", "COL",
           "The column that gives the operating mode (default: find the modes in the data)"},
          {"--max-modes", kWholeValue,
           "The largest number of operating modes to find; 1 turns the search off (default: 8)"},
          {"--drivers", "COL,...",
           "Ambient and load tags, which may leave their trained range without a warning"},
          {"--tags", "FILE", "A CSV tag sheet with descriptions, units, instrument ranges and aliases"},
          {"--rename", "OLD=NEW...", "Give a sensor a new name, and keep the old one as an alias"},
          {"--update", "MODEL", "Add the history to this existing model instead of fitting a new one"},
          {"--forget",
           {"SHARE", Value::kNumber},
           "With --update, the share of the old data's weight to drop, like 0.5"},
      })),
      run_fit};
}

}  // namespace eigenwatch::cli
