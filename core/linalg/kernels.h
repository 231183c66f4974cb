#pragma once

#include <boost/align/aligned_allocator.hpp>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "core/channels.h"

// The per-sample arithmetic, on vector instructions chosen at run time. Every array of floats is `width`
// long, a multiple of kLanes, and NaN marks a missing value.
namespace eigenwatch {

// A vector load that straddles two cache lines takes twice as long.
using Floats = std::vector<float, boost::alignment::aligned_allocator<float, 64>>;

namespace kernels {

constexpr std::size_t kLanes = 8;

constexpr std::size_t padded(std::size_t count) { return (count + kLanes - 1) / kLanes * kLanes; }

bool has_nan(std::size_t count, const double* values);

// out = (sample − mean) × gain, within ± `reach`, and 0 where the gain is.
void standardize(std::size_t count, const double* sample, const double* mean, const double* gain,
                 double reach, float* out);

// Copies with zero in place of NaN, and returns whether there was any.
bool copy_known(std::size_t width, const float* from, float* to);

// out = a + b, or a where b is null.
void add(std::size_t width, const float* a, const float* b, float* out);

// Each residual's size over its Student scale, if that is above 1: √((`distance` − residual²) / `usual`).
// It is 0 where the residual is unknown.
void scaled_sizes(std::size_t width, const float* residuals, float distance, float usual, float* out);

// sums += values, each up to its `reach`.
void add_clipped(std::size_t width, const float* values, const float* reach, float* sums);

// The largest |a × b| that is not NaN.
float largest_product(std::size_t width, const float* a, const float* b);

struct Squares {
  float sum = 0;
  float largest = 0;
};

// Of the values that are not NaN, and have 1 in `counted`.
Squares squares(std::size_t width, const float* values, const float* counted);

// out = the sum of weights[j] × column j, over `count` columns that lie one after another.
void combine(std::size_t width, std::size_t count, const float* columns, const float* weights, float* out);

// A symmetric matrix: its `count` columns, or with a `diagonal`, that less the outer products of the columns.
struct Symmetric {
  std::size_t width = 0;
  std::size_t count = 0;
  const float* columns = nullptr;

  // With this, the columns lie in groups of kLanes, which are interleaved kLanes rows at a time.
  const float* diagonal = nullptr;
};

void multiply(const Symmetric& matrix, const float* vector, float* out);

// out = a × b, entry by entry. Returns the dot product of a and c.
float scale_and_dot(std::size_t width, const float* a, const float* b, const float* c, float* out);

// copy_known, multiply and scale_and_dot in one call. It returns NaN instead if any of the sample is.
float score_whole(const Symmetric& matrix, const float* sample, const float* deviation, float* known,
                  float* pull, float* standardized);

// change = now − intercept − the weighted lags. Then the lags move on by one sample.
void advance_lags(std::size_t width, const float* now, const float* intercept, const float* weights,
                  float* lags, float* change);

// The limits of one channel's moving average, which is kept in units of its bound.
struct Average {
  float largest_input;
  float ceiling;
  const float* clip;
  const float* centre;
  const float* bound;
  const float* per_bound;   // 1 / bound
  const float* lone_bound;  // the bound for a sensor whose related sensors are all absent
};

struct ViewInput {
  const float* residual;  // null if the view has no data for this sample
  // The share of each residual's variance that is due to absent related sensors, or null for none.
  const float* lost;
};

// Moves each sensor channel's state on, and returns the largest where `counted` is 1 and the residual is
// known. There are `averages` and `states` for each channel, and `views` for each view.
float accumulate(std::size_t width, const Average* averages, const ViewInput* views, const float* counted,
                 float* const* states);

// Each sensor's data-check state, and the bounds within which a reading is routine.
struct Routine {
  const double* offset;
  const double* lowest;
  const double* highest;
  const double* still_limit;
  double least_good;
  const double* good;
  double* last;
  double* still;
};

// The fast path of the data checks. Stores each routine reading, less its offset, in `clean` and `last`, and
// counts repeats in `still`. Lists the other sensors in `others`, leaving their state alone, and returns
// their number.
std::size_t take_routine(std::size_t count, const Routine& routine, const double* readings, double* clean,
                         std::uint32_t* others);

}  // namespace kernels
}  // namespace eigenwatch
