#pragma once

#include <optional>
#include <vector>

#include "core/detect/jump_chart.h"
#include "core/diagnose/findings.h"
#include "core/diagnose/observations.h"

// From a chart that is past its limit to the sensors at fault, the kind of fault, and its size.
namespace eigenwatch {

struct Diagnosis {
  enum class Verdict {
    kNothing,
    kSensors,   // each of `faults` is an instrument's
    kProcess,   // several sensors moved together, as instruments do not fail
    kReturned,  // a sensor came back into line, after an offset that was within its limits
  };

  Verdict verdict = Verdict::kNothing;
  std::vector<SensorFault> faults;  // worst first
  SensorSet moving;                 // the sensors that have just moved far, at fault or not
};

// Of the window that this chart has just evaluated.
Diagnosis diagnose(const Observations& seen, OffsetChart& chart);

// Whether the fault that this chart found came on too slowly to tell if others came with it.
bool is_slow(const Observations& seen, const OffsetChart& chart, const SensorFault& fault);

// The step, if the jump has proved to be one.
Diagnosis diagnose_jump(const Observations& seen, const JumpChart::Jump& jump);

// Of the noise chart's newest scores.
Diagnosis diagnose_noise(const Observations& seen);

// The sensor, or the pair, without which the sample score would have been normal since this sample.
// Only the last `depth` samples count as evidence.
std::vector<SensorFault> explain_score(const Observations& seen, SampleNumber since,
                                       SampleNumber depth = History::kDepth);

// A standing fault as it looks now that there is more of it to see. It may name another sensor.
SensorFault review(const Observations& seen, const SensorFault& fault);

}  // namespace eigenwatch
