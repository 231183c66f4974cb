#pragma once

#include <cmath>
#include <optional>
#include <vector>

#include "core/detect/offset_chart.h"

// Fault isolation: finds which sensors an offset belongs to. A fault smears over its neighbours' residuals,
// so the sensors at fault are the fewest without which the rest are normal.
namespace eigenwatch {

struct Deviation {
  std::size_t sensor = 0;
  float score = 0;   // against the sensors that are left, with its sign
  float offset = 0;  // in its standard deviations
};

struct Isolation {
  std::vector<Deviation> deviations;  // worst first
  SensorSet set_aside;                // the sensors already excluded, followed by those in `deviations`
  bool is_rest_normal = false;
};

// How many sensors may be set aside. Enough sensors can explain any deviation, so half of them must be left.
std::size_t most_aside(const Views& views, const SensorSet& excluded, std::size_t most);

// Sets the worst sensors aside one by one, up to `most`, while they have an unscaled score of `least_score`.
Isolation isolate(OffsetChart& chart, const Floats& vector, const SensorSet& excluded, std::size_t most,
                  float least_score);

struct SensorPair {
  SensorSet sensors;
  double left = HUGE_VAL;  // the distance of the rest, in twice the log-likelihood
};

// The two sensors that best explain a change: among the pairs that include a given sensor, and among the
// rest.
struct BestPairs {
  SensorPair with;
  SensorPair without;

  [[nodiscard]] const SensorPair& best() const { return without.left < with.left ? without : with; }
};

// None if `sensor` alone explains `vector`, which is the average of so many independent `samples`.
std::optional<BestPairs> best_pairs(std::size_t sensor, const Precision& precision, const Floats& vector,
                                    const SensorSet& excluded, double samples);

// The sensors whose failure would explain `vector` about as well as this one's.
SensorSet lookalikes_of(std::size_t sensor, OffsetChart& chart, const Floats& vector,
                        const SensorSet& excluded);

// Like the overload above, but under any precision matrix, for which a healthy residual has this `spread`.
SensorSet lookalikes_of(std::size_t sensor, const Precision& precision, const Floats& vector,
                        const SensorSet& excluded, double spread);

}  // namespace eigenwatch
