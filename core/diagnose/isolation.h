#pragma once

#include <vector>

#include "core/detect/offset_chart.h"

// Which sensors an offset belongs to. A fault smears over its neighbours' residuals, so the sensors at fault
// are the fewest without which the rest are normal.
namespace eigenwatch {

struct Deviation {
  std::size_t sensor = 0;
  float score = 0;   // against the sensors that are left, with its sign
  float offset = 0;  // in its standard deviations
};

struct Isolation {
  std::vector<Deviation> deviations;  // worst first
  SensorSet set_aside;                // those, after the ones that were excluded already
  bool is_rest_normal = false;
};

// Sets the worst sensors aside one by one, up to `most`, while they have an unscaled score of `least_score`.
Isolation isolate(OffsetChart& chart, const Floats& vector, const SensorSet& excluded, std::size_t most,
                  float least_score);

// Two faults together can look much like one in a third sensor.
struct RivalPair {
  SensorSet sensors;  // empty if there is none
  bool is_better = false;
};

// If `sensor` leaves something unexplained: two others that explain about as much as it does with any
// partner.
RivalPair rival_pair(std::size_t sensor, OffsetChart& chart, const Floats& vector, const SensorSet& excluded);

// The sensors whose failure would explain `vector` about as well as this one's.
SensorSet lookalikes_of(std::size_t sensor, OffsetChart& chart, const Floats& vector,
                        const SensorSet& excluded);

// The same from residuals that were solved with the sensor trusted, and have this spread in health.
SensorSet lookalikes_of(std::size_t sensor, const Residuals& residuals, std::size_t sensors,
                        const SensorSet& excluded, double spread);

}  // namespace eigenwatch
