#pragma once

#include <optional>
#include <vector>

#include "core/detect/jump_chart.h"
#include "core/diagnose/findings.h"
#include "core/diagnose/observations.h"

// Diagnoses a chart that is past its limit: which sensors are at fault, the kind of fault, and its size.
namespace eigenwatch {

struct Diagnosis {
  enum class Verdict {
    kNothing,
    kSensors,   // each of `faults` is an instrument's
    kProcess,   // several sensors moved together, which failing instruments do not
    kReturned,  // a sensor came back into line, after an offset that was within its limits
  };

  Verdict verdict = Verdict::kNothing;
  std::vector<SensorFault> faults;  // worst first
  SensorSet moving;                 // the sensors that have just moved far, at fault or not
};

// Diagnoses the window that this chart has just evaluated.
Diagnosis diagnose(const Observations& seen, OffsetChart& chart);

// Whether the fault that this chart found came on too slowly to tell if others came with it.
bool is_slow(const Observations& seen, const OffsetChart& chart, const SensorFault& fault);

// Diagnoses a jump as a step, if it has proved to be one.
Diagnosis diagnose_jump(const Observations& seen, const JumpChart::Jump& jump);

// Diagnoses the noise chart's newest scores.
Diagnosis diagnose_noise(const Observations& seen);

// The sensor, or the pair, without which the sample score would have been normal since this sample.
// Only the last `depth` samples count as evidence.
std::vector<SensorFault> explain_score(const Observations& seen, SampleNumber since,
                                       SampleNumber depth = History::kDepth);

// Diagnoses an open fault again, with the samples that have come since. The result may name another sensor.
SensorFault review(const Observations& seen, const SensorFault& fault);

}  // namespace eigenwatch
