#include "core/simulate/injection.h"

namespace eigenwatch {

bool Injector::apply(std::span<double> sample) {
  constexpr std::int64_t kSpikeEvery = 7;
  const std::int64_t age = number_++ - fault_.start;
  double& reading = sample[fault_.sensor];
  const bool on = age >= 0 && age < fault_.length;
  if (!on || is_missing(last_)) last_ = reading;
  if (!on) return false;
  switch (fault_.fault) {
    case Fault::kBias:
      reading += fault_.size;
      break;
    case Fault::kDrift:
      reading += fault_.size * static_cast<double>(age + 1) / static_cast<double>(fault_.ramp);
      break;
    case Fault::kStuck:
      reading = last_;
      break;
    case Fault::kNoise:
      reading += fault_.size * random_.normal();
      break;
    case Fault::kSpike:
      if (age % kSpikeEvery == 0) reading += fault_.size;
      break;
    case Fault::kRange:
      reading = std::numeric_limits<float>::max();
      break;
    case Fault::kMissing:
      reading = kNoValue;
      break;
  }
  return true;
}

}  // namespace eigenwatch
