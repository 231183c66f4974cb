#pragma once

#include <cstddef>
#include <vector>

// The per-sample arithmetic, on vector instructions chosen at run time. Every array is `width` floats
// long, a multiple of kLanes, and NaN marks a missing value.
namespace eigenwatch {

using Floats = std::vector<float>;

namespace kernels {

constexpr std::size_t kLanes = 8;

constexpr std::size_t padded(std::size_t count) { return (count + kLanes - 1) / kLanes * kLanes; }

// Copies with zero in place of NaN, and returns whether there was any.
bool copy_known(std::size_t width, const float* from, float* to);

// out = the sum of weights[j] × column j, over `count` columns that lie one after another.
void combine(std::size_t width, std::size_t count, const float* columns, const float* weights, float* out);

// out = a × b, entry by entry. Returns the dot product of a and c.
float scale_and_dot(std::size_t width, const float* a, const float* b, const float* c, float* out);

// change = now − intercept − the weighted lags. Then the lags move on by one sample.
void advance_lags(std::size_t width, const float* now, const float* intercept, const float* weights,
                  float* lags, float* change);

// One channel's moving average, kept in units of its limit.
struct Average {
  float weight;
  bool squared;
  float largest_input;
  float ceiling;
  const float* clip;
  const float* centre;
  const float* bound;
  const float* lone_bound;  // the bound for a sensor that has lost all its relatives
};

// Moves `state` on, and returns its largest value where `counted` is 1 and the residual is known.
// `lost` is the share of each residual's variance that is due to absent relatives, or null for none.
float accumulate(std::size_t width, const Average& average, const float* residual, const float* lost,
                 const float* counted, float* state);

}  // namespace kernels
}  // namespace eigenwatch
