#include "core/model/running_gate.h"

#include "core/reading.h"

namespace eigenwatch {

bool RunningGate::admits(const RunningCondition& condition, Time time, double reading) {
  if (!is_missing(reading)) {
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
