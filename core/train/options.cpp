#include "core/train/options.h"

#include "core/error.h"

namespace eigenwatch {

void validate_false_alarm_rate(double rate) {
  if (!(rate >= 1e-9 && rate <= 0.25))
    throw Error("the false-alarm rate is {}, but must be a share from 1e-9 to 0.25 (1% is 0.01)", rate);
}

void validate(const FitOptions& options) {
  validate_false_alarm_rate(options.false_alarm_rate);
  if (options.components && *options.components < 1) {
    throw Error("the number of components is {}, but must be at least 1", *options.components);
  }
  if (options.variance && !(*options.variance > 0 && *options.variance <= 1)) {
    throw Error("the variance target is {}, but must be a share above 0 and at most 1 (90% is 0.9)",
                *options.variance);
  }
  if (options.components && options.variance) {
    throw Error("give a number of components or a variance target, not both");
  }
  if (options.settle != Duration::zero() && !options.running) {
    throw Error("a settling time needs a running condition");
  }
  if (options.max_modes < 1)
    throw Error("the maximum number of modes is {}, but must be at least 1", options.max_modes);
  if (!(options.forget >= 0 && options.forget < 1)) {
    throw Error("the share to forget is {}, but must be at least 0 and below 1", options.forget);
  }
}

}  // namespace eigenwatch
