#include "core/model/model.h"

#include <algorithm>

namespace eigenwatch {

double Model::rows() const {
  double total = 0;
  for (const Mode& mode : modes) total += mode.pca.rows;
  return total;
}

std::vector<std::string> Model::sensor_names() const {
  std::vector<std::string> names;
  names.reserve(sensors.size());
  for (const Sensor& sensor : sensors) names.push_back(sensor.name);
  return names;
}

std::vector<std::string> Model::known_names() const {
  std::vector<std::string> names = sensor_names();
  for (const Sensor& sensor : sensors)
    names.insert(names.end(), sensor.aliases.begin(), sensor.aliases.end());
  return names;
}

std::optional<std::size_t> Model::find_sensor(std::string_view name) const {
  auto found = std::ranges::find(sensors, name, &Sensor::name);
  if (found == sensors.end()) {
    found = std::ranges::find_if(
        sensors, [&](const Sensor& sensor) { return std::ranges::count(sensor.aliases, name) > 0; });
  }
  if (found == sensors.end()) return std::nullopt;
  return found - sensors.begin();
}

}  // namespace eigenwatch
