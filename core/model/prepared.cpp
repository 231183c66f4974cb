#include "core/model/prepared.h"

#include <algorithm>
#include <utility>

namespace eigenwatch {

PreparedModel::PreparedModel(std::shared_ptr<const Model> source)
    : model(std::move(source)),
      checked(checked_sensors(model->sensors)),
      related(std::ranges::count_if(model->sensors, &Sensor::related)) {
  for (const Mode& mode : model->modes) {
    Views views(mode.relationships);
    const double log_units = (views.unit.array() > 0).select(views.unit.array().log(), 0.0).sum();
    const double log_volume = views.precision[kLevel].log_volume + 2 * log_units;
    modes.push_back({std::move(views), Gauge(mode.limits, related, true), log_volume});
  }
}

}  // namespace eigenwatch
