#include "core/train/advice.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "core/statistics.h"
#include "core/text.h"

namespace eigenwatch {
namespace {

constexpr double kWeaklyRelated = 0.3;
constexpr double kWandering = 0.5;

// Fewer false alarms than this, expected in the training data, cannot show their rate.
constexpr double kLeastExpectedAlarms = 3;

}  // namespace

double share_explained(const Mode& mode, const Views& views, std::size_t sensor) {
  return std::clamp(1 - square(mode.habits[sensor].error) / views.precision[kLevel].diagonal[sensor], 0.0,
                    1.0);
}

void add_advice(Model& model) {
  const Mode& main =
      *std::ranges::max_element(model.modes, {}, [](const Mode& mode) { return mode.pca.rows; });
  const Mode& least =
      *std::ranges::min_element(model.modes, {}, [](const Mode& mode) { return mode.pca.rows; });
  if (least.pca.rows * model.false_alarm_rate < kLeastExpectedAlarms) {
    model.notes.push_back(
        fmt::format("{}{} are too few to confirm a false-alarm rate of {:.3g}%, so the limits are "
                    "extrapolated. {} would do.",
                    count_of(std::llround(least.pca.rows), "row"),
                    model.modes.size() > 1 ? " in one mode" : "", 100 * model.false_alarm_rate,
                    count_of(std::llround(kLeastExpectedAlarms / model.false_alarm_rate), "row")));
  }
  const Views views(main.relationships);
  std::vector<std::string> weak;
  std::vector<std::string> wandering;
  for (std::size_t sensor = 0; sensor < model.sensors.size(); ++sensor) {
    if (model.sensors[sensor].role != Role::kChecked) continue;
    if (main.relationships.wander.alone[static_cast<Index>(sensor)] > kWandering) {
      wandering.push_back(model.sensors[sensor].name);
    } else if (share_explained(main, views, sensor) < kWeaklyRelated) {
      weak.push_back(model.sensors[sensor].name);
    }
  }
  if (!weak.empty()) {
    model.notes.push_back(fmt::format(
        "Too weakly related to be checked against the others, so judged by their own range and movement: {}.",
        list_of(weak)));
  }
  if (!wandering.empty()) {
    model.notes.push_back(
        fmt::format("Still on the move across the training data, so given wide limits until a longer fit "
                    "shows their range: {}.",
                    list_of(wandering)));
  }
}

}  // namespace eigenwatch
