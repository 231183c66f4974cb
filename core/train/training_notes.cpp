#include "core/train/training_notes.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "core/detect/prepared_mode.h"
#include "core/text.h"
#include "core/tuning.h"

namespace eigenwatch {

bool shows_false_alarms(const Model& model, const Mode& mode) {
  return mode.pca.rows * model.false_alarm_rate >= 1 &&
         mode.pca.rows >= tuning::kLeastRowsPerSensor * static_cast<double>(model.sensors.size());
}

void add_training_notes(Model& model) {
  const Mode& main =
      *std::ranges::max_element(model.modes, {}, [](const Mode& mode) { return mode.pca.rows; });
  const Mode& least =
      *std::ranges::min_element(model.modes, {}, [](const Mode& mode) { return mode.pca.rows; });
  if (least.pca.rows * model.false_alarm_rate < tuning::kLeastExpectedAlarms) {
    model.notes.push_back(
        fmt::format("{}{} are too few to confirm a false-alarm rate of {:.3g}%, so the limits are "
                    "extrapolated. {} would do.",
                    count_of(std::llround(least.pca.rows), "row"),
                    model.modes.size() > 1 ? " in one mode" : "", 100 * model.false_alarm_rate,
                    count_of(std::llround(tuning::kLeastExpectedAlarms / model.false_alarm_rate), "row")));
  }
  if (least.pca.rows < tuning::kLeastRowsPerSensor * static_cast<double>(model.sensors.size())) {
    model.notes.push_back(fmt::format(
        "{} are too few to learn how {} are related, so only gross faults will be found. Fit on {} or more.",
        count_of(std::llround(least.pca.rows), "row"), count_of(model.sensors.size(), "sensor"),
        count_of(std::llround(tuning::kLeastRowsPerSensor) * model.sensors.size(), "row")));
  }
  const PreparedMode prepared(model, &main - model.modes.data());
  std::vector<std::string> weak;
  for (std::size_t sensor = 0; sensor < model.sensors.size(); ++sensor) {
    if (model.sensors[sensor].role == Role::kChecked && !prepared.is_corroborated(sensor))
      weak.push_back(model.sensors[sensor].name);
  }
  if (!weak.empty()) {
    model.notes.push_back(fmt::format(
        "Too weakly related to be checked against the others, so judged by their own range and movement: {}.",
        list_of(weak)));
  }
  if (main.charts.back().chart == Chart::kLocal)
    model.notes.emplace_back("The relations are curved, so local models were added for parts of the range.");
}

}  // namespace eigenwatch
