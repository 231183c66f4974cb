#include "core/model/running.h"

#include <cmath>

#include "core/reading.h"

namespace eigenwatch {

bool RunningGate::admits(const RunningCondition& condition, Time time, std::span<const double> sample) {
  const double reading = sample[condition.sensor];
  if (std::abs(reading) < kAbsurd) {
    const bool running = reading == condition.threshold ? condition.inclusive
                                                        : (reading > condition.threshold) == condition.above;
    if (running && stopped) restarted = time;
    stopped = !running;
  }
  // A clock that was set back must not prolong the settling.
  if (restarted && (time < *restarted || elapsed(*restarted, time) >= condition.settle)) restarted.reset();
  return !stopped && !restarted;
}

}  // namespace eigenwatch
