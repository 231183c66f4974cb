#pragma once

#include <vector>

// Estimates, from a statistic's held-out values in time order, the limit that it will exceed at a given rate.
namespace eigenwatch {

struct Target {
  double rate = 0;
  double weight = 1;  // the EWMA weight of the values, which says how few are independent
};

// For a statistic that scatters about zero: the limit on its size. `least_spread` is a floor under its
// standard deviation, and `extra_variance` allows for what the values could not show.
double two_sided_limit(std::vector<float> values, const Target& target, double least_spread,
                       double extra_variance);

// The standard deviation of a statistic with these sizes, or the larger one that its tail suggests. Reorders
// them.
double tail_spread(std::vector<float>& sizes);

// The limit for a statistic that is a sum of squares.
double upper_limit(std::vector<float> values, const Target& target);

}  // namespace eigenwatch
