#pragma once

#include <cstdint>
#include <limits>
#include <span>

#include "core/diagnose/fault.h"
#include "core/random.h"
#include "core/reading.h"

namespace eigenwatch {

// A fault to inject into a stream of samples, simulated or recorded.
struct InjectedFault {
  std::size_t sensor = 0;
  Fault fault = Fault::kBias;
  double size = 0;  // in the sensor's units: the offset, the drift after `ramp` samples, or the noise
  std::int64_t start = 0;
  std::int64_t length = std::numeric_limits<std::int32_t>::max();
  std::int64_t ramp = 200;
};

class Injector {
 public:
  explicit Injector(InjectedFault fault, std::uint64_t seed = 1) : fault_(fault), random_(seed) {}

  // Call for every sample, in order. Returns whether the fault is active.
  bool apply(std::span<double> sample);

 private:
  InjectedFault fault_;
  Random random_;
  std::int64_t number_ = 0;
  double last_ = kNoValue;
};

}  // namespace eigenwatch
