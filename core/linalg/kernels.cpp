#include "core/linalg/kernels.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <type_traits>
#include <utility>

// Highway includes this file again for each instruction set. Eight lanes leave AVX-512 nothing to add.
#define HWY_DISABLED_TARGETS (HWY_AVX3 | HWY_AVX3_DL | HWY_SSSE3)
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/linalg/kernels.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace eigenwatch::kernels::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;
using Tag = hn::CappedTag<float, kLanes>;
using Vec = hn::Vec<Tag>;
constexpr Tag kTag;

HWY_INLINE Vec load(const float* from) { return hn::LoadU(kTag, from); }
HWY_INLINE void store(Vec value, float* to) { hn::StoreU(value, kTag, to); }
HWY_INLINE Vec clamp(Vec value, Vec reach) { return hn::Min(hn::Max(value, hn::Neg(reach)), reach); }

HWY_INLINE bool copy_known(std::size_t width, const float* from, float* to) {
  bool all_known = true;
  for (std::size_t i = 0; i < width; i += hn::Lanes(kTag)) {
    const Vec value = load(from + i);
    const auto known = hn::Eq(value, value);
    all_known &= hn::AllTrue(kTag, known);
    store(hn::IfThenElseZero(known, value), to + i);
  }
  return !all_known;
}

void add(std::size_t width, const float* a, const float* b, float* out) {
  for (std::size_t i = 0; i < width; i += hn::Lanes(kTag))
    store(b == nullptr ? load(a + i) : hn::Add(load(a + i), load(b + i)), out + i);
}

void scaled_sizes(std::size_t width, const float* residuals, float distance, float usual, float* out) {
  for (std::size_t i = 0; i < width; i += hn::Lanes(kTag)) {
    const Vec value = load(residuals + i);
    const Vec others =
        hn::Mul(hn::NegMulAdd(value, value, hn::Set(kTag, distance)), hn::Set(kTag, 1 / usual));
    const Vec size = hn::Div(hn::Abs(value), hn::Sqrt(hn::Max(others, hn::Set(kTag, 1))));
    store(hn::IfThenElseZero(hn::Eq(value, value), size), out + i);
  }
}

void add_clipped(std::size_t width, const float* values, const float* reach, float* sums) {
  for (std::size_t i = 0; i < width; i += hn::Lanes(kTag))
    store(hn::Add(load(sums + i), hn::Min(load(values + i), load(reach + i))), sums + i);
}

float largest_product(std::size_t width, const float* a, const float* b) {
  Vec largest = hn::Zero(kTag);
  for (std::size_t i = 0; i < width; i += hn::Lanes(kTag)) {
    const Vec size = hn::Abs(hn::Mul(load(a + i), load(b + i)));
    largest = hn::IfThenElse(hn::Gt(size, largest), size, largest);
  }
  return hn::GetLane(hn::MaxOfLanes(kTag, largest));
}

Squares squares(std::size_t width, const float* values, const float* counted) {
  Vec sum = hn::Zero(kTag);
  Vec largest = sum;
  for (std::size_t i = 0; i < width; i += hn::Lanes(kTag)) {
    const Vec value = hn::Mul(load(values + i), load(counted + i));
    const Vec square = hn::IfThenElseZero(hn::Eq(value, value), hn::Mul(value, value));
    sum = hn::Add(sum, square);
    largest = hn::Max(largest, square);
  }
  return {hn::GetLane(hn::SumOfLanes(kTag, sum)), hn::GetLane(hn::MaxOfLanes(kTag, largest))};
}

// Several independent sums hide each other's latency. Few rows give too few sums, so the columns are split
// among more.
template <std::size_t kSums>
HWY_INLINE void combine_rows(std::size_t width, std::size_t count, const float* columns, const float* weights,
                             float* out) {
  constexpr std::size_t kTurns = kSums <= 2 ? 4 : kSums <= 4 ? 2 : 1;
  // NOLINTNEXTLINE(modernize-avoid-c-arrays): std::array would drop the vector type's attributes
  Vec sums[kTurns][kSums];
  const auto add = [&](std::size_t j, Vec* into) HWY_ATTR {
    const Vec weight = hn::Set(kTag, weights[j]);
#pragma GCC unroll 8
    for (std::size_t s = 0; s < kSums; ++s)
      into[s] = hn::MulAdd(load(columns + j * width + s * hn::Lanes(kTag)), weight, into[s]);
  };
#pragma GCC unroll 8
  for (std::size_t at = 0; at < kTurns * kSums; ++at) sums[at / kSums][at % kSums] = hn::Zero(kTag);
  std::size_t j = 0;
  for (; j + kTurns <= count; j += kTurns) {
#pragma GCC unroll 4
    for (std::size_t turn = 0; turn < kTurns; ++turn) add(j + turn, sums[turn]);
  }
  for (; j < count; ++j) add(j, sums[0]);
#pragma GCC unroll 8
  for (std::size_t s = 0; s < kSums; ++s) {
#pragma GCC unroll 4
    for (std::size_t turn = 1; turn < kTurns; ++turn) sums[0][s] = hn::Add(sums[0][s], sums[turn][s]);
    store(sums[0][s], out + s * hn::Lanes(kTag));
  }
}

template <std::size_t kSums>
HWY_INLINE void combine_from(std::size_t row, std::size_t width, std::size_t count, const float* columns,
                             const float* weights, float* out) {
  for (; row + kSums * hn::Lanes(kTag) <= width; row += kSums * hn::Lanes(kTag)) {
    combine_rows<kSums>(width, count, columns + row, weights, out + row);
  }
  if constexpr (kSums > 1) combine_from<kSums - 1>(row, width, count, columns, weights, out);
}

HWY_INLINE void combine(std::size_t width, std::size_t count, const float* columns, const float* weights,
                        float* out) {
  combine_from<8>(0, width, count, columns, weights, out);
}

HWY_INLINE float scale_and_dot(std::size_t width, const float* a, const float* b, const float* c,
                               float* out) {
  Vec sum = hn::Zero(kTag);
  for (std::size_t i = 0; i < width; i += hn::Lanes(kTag)) {
    const Vec value = load(a + i);
    sum = hn::MulAdd(value, load(c + i), sum);
    store(hn::Mul(value, load(b + i)), out + i);
  }
  return hn::GetLane(hn::SumOfLanes(kTag, sum));
}

HWY_INLINE void multiply(const Symmetric& matrix, const float* vector, float* out) {
  const auto [width, count, columns, diagonal] = matrix;
  if (diagonal == nullptr) return combine(width, count, columns, vector, out);
  // Each group of columns is used twice while it is still in the nearest cache.
  constexpr std::size_t kGroup = kLanes;
  const auto at = [](std::size_t row, std::size_t column) {
    return row / kLanes * kLanes * kGroup + column * kLanes + row % kLanes;
  };
  for (std::size_t i = 0; i < width; i += hn::Lanes(kTag))
    store(hn::Mul(load(diagonal + i), load(vector + i)), out + i);
  for (const float* group = columns; group < columns + count * width; group += kGroup * width) {
    Vec along[kGroup];  // NOLINT(modernize-avoid-c-arrays): as above
#pragma GCC unroll 8
    for (Vec& sum : along) sum = hn::Zero(kTag);
    for (std::size_t i = 0; i < width; i += hn::Lanes(kTag)) {
      const Vec part = load(vector + i);
#pragma GCC unroll 8
      for (std::size_t c = 0; c < kGroup; ++c) along[c] = hn::MulAdd(load(group + at(i, c)), part, along[c]);
    }
#pragma GCC unroll 8
    for (Vec& sum : along) sum = hn::SumOfLanes(kTag, sum);
    for (std::size_t i = 0; i < width; i += hn::Lanes(kTag)) {
      Vec rest = load(out + i);
#pragma GCC unroll 8
      for (std::size_t c = 0; c < kGroup; ++c) rest = hn::NegMulAdd(load(group + at(i, c)), along[c], rest);
      store(rest, out + i);
    }
  }
}

// With few sensors the loops cost more than the arithmetic, unless the compiler knows their length.
template <typename Kernel>
HWY_INLINE float with_known_width(std::size_t width, Kernel kernel) {
  if (width == kLanes) return kernel(std::integral_constant<std::size_t, kLanes>());
  if (width == 2 * kLanes) return kernel(std::integral_constant<std::size_t, 2 * kLanes>());
  if (width == 3 * kLanes) return kernel(std::integral_constant<std::size_t, 3 * kLanes>());
  return kernel(width);
}

float score_whole(const Symmetric& matrix, const float* sample, const float* deviation, float* known,
                  float* pull, float* standardized) {
  return with_known_width(matrix.width, [&](auto width) HWY_ATTR {
    if (copy_known(width, sample, known)) return std::numeric_limits<float>::quiet_NaN();
    HWY_NAMESPACE::multiply({width, matrix.count, matrix.columns, matrix.diagonal}, sample, pull);
    return scale_and_dot(width, pull, deviation, sample, standardized);
  });
}

void advance_lags(std::size_t width, const float* now, const float* intercept, const float* weights,
                  float* lags, float* change) {
  for (std::size_t i = 0; i < width; i += hn::Lanes(kTag)) {
    Vec newer = load(now + i);
    Vec rest = hn::Sub(newer, load(intercept + i));
    for (std::size_t at = i; at < kLags * width; at += width) {
      const Vec past = load(lags + at);
      rest = hn::NegMulAdd(past, load(weights + at), rest);
      store(newer, lags + at);
      newer = past;
    }
    store(rest, change + i);
  }
}

template <std::size_t kChannel>
HWY_INLINE Vec accumulate_channel(std::size_t width, const Average& average, const ViewInput& view,
                                  const float* counted, float* state, Vec worst) {
  constexpr Channel kRule = kSensorChannels[kChannel];
  if (view.residual == nullptr) {
    if (!kRule.averaged()) std::fill_n(state, width, 0);
    return worst;
  }
  for (std::size_t i = 0; i < width; i += hn::Lanes(kTag)) {
    Vec input = load(view.residual + i);
    const auto known = hn::Eq(input, input);
    if constexpr (kRule.averaged()) input = clamp(input, load(average.clip + i));
    if constexpr (kRule.squared) input = hn::Sub(hn::Mul(input, input), load(average.centre + i));
    if (view.lost == nullptr) {
      input = hn::Mul(input, load(average.per_bound + i));
    } else {
      const Vec lone = load(average.lone_bound + i);
      const Vec usual = hn::Mul(load(average.bound + i), load(average.bound + i));
      input = hn::Div(input,
                      hn::Sqrt(hn::MulAdd(load(view.lost + i), hn::Sub(hn::Mul(lone, lone), usual), usual)));
    }
    Vec after = hn::IfThenElseZero(known, input);
    if constexpr (kRule.averaged()) {
      const Vec before = load(state + i);
      input = clamp(input, hn::Set(kTag, average.largest_input));
      after =
          hn::MulAdd(input, hn::Set(kTag, kRule.weight), hn::Mul(before, hn::Set(kTag, 1 - kRule.weight)));
      after = hn::IfThenElse(known, clamp(after, hn::Set(kTag, average.ceiling)), before);
    }
    store(after, state + i);
    const Vec size = kRule.squared ? after : hn::Abs(after);
    worst = hn::Max(worst, hn::IfThenElseZero(known, hn::Mul(size, load(counted + i))));
  }
  return worst;
}

template <std::size_t kChannel>
HWY_INLINE Vec accumulate_from(std::size_t width, const Average* averages, const ViewInput* views,
                               const float* counted, float* const* states, Vec worst) {
  worst = accumulate_channel<kChannel>(width, averages[kChannel], views[kSensorChannels[kChannel].view],
                                       counted, states[kChannel], worst);
  if constexpr (kChannel + 1 < kSensorChannels.size())
    worst = accumulate_from<kChannel + 1>(width, averages, views, counted, states, worst);
  return worst;
}

float accumulate(std::size_t width, const Average* averages, const ViewInput* views, const float* counted,
                 float* const* states) {
  return hn::GetLane(
      hn::MaxOfLanes(kTag, accumulate_from<0>(width, averages, views, counted, states, hn::Zero(kTag))));
}

// Arrays of doubles are not padded, so their last few are taken one at a time.
template <typename Step>
HWY_INLINE void for_doubles(std::size_t count, Step step) {
  constexpr hn::CappedTag<double, 4> kSeveral;
  std::size_t i = 0;
  for (; i + hn::Lanes(kSeveral) <= count; i += hn::Lanes(kSeveral)) step(kSeveral, i);
  for (; i < count; ++i) step(hn::CappedTag<double, 1>(), i);
}

bool has_nan(std::size_t count, const double* values) {
  bool all_known = true;
  for_doubles(count, [&](auto tag, std::size_t i) HWY_ATTR {
    const auto value = hn::LoadU(tag, values + i);
    all_known &= hn::AllTrue(tag, hn::Eq(value, value));
  });
  return !all_known;
}

void standardize(std::size_t count, const double* sample, const double* mean, const double* gain,
                 double reach, float* out) {
  for_doubles(count, [&](auto tag, std::size_t i) HWY_ATTR {
    const auto scale = hn::LoadU(tag, gain + i);
    const auto value = hn::Mul(hn::Sub(hn::LoadU(tag, sample + i), hn::LoadU(tag, mean + i)), scale);
    const auto far = hn::Set(tag, reach);
    const auto near = hn::IfThenElse(hn::Gt(hn::Abs(value), far), hn::CopySign(far, value), value);
    const hn::Rebind<float, decltype(tag)> narrow;
    hn::StoreU(hn::DemoteTo(narrow, hn::IfThenElseZero(hn::Gt(scale, hn::Zero(tag)), near)), narrow, out + i);
  });
}

std::size_t take_routine(std::size_t count, const Routine& routine, const double* readings, double* clean,
                         std::uint32_t* others) {
  std::size_t listed = 0;
  const Routine at = routine;
  for_doubles(count, [&](auto tag, std::size_t i) HWY_ATTR {
    const auto value = hn::Sub(hn::LoadU(tag, readings + i), hn::LoadU(tag, at.offset + i));
    const auto last = hn::LoadU(tag, at.last + i);
    const auto was_still = hn::LoadU(tag, at.still + i);
    const auto still = hn::Add(hn::IfThenElseZero(hn::Eq(value, last), was_still), hn::Set(tag, 1));
    const auto familiar =
        hn::And(hn::Ge(value, hn::LoadU(tag, at.lowest + i)), hn::Le(value, hn::LoadU(tag, at.highest + i)));
    const auto usual = hn::And(hn::Lt(still, hn::LoadU(tag, at.still_limit + i)),
                               hn::Ge(hn::LoadU(tag, at.good + i), hn::Set(tag, at.least_good)));
    const auto taken = hn::And(familiar, usual);
    hn::StoreU(value, tag, clean + i);
    hn::StoreU(hn::IfThenElse(taken, value, last), tag, at.last + i);
    hn::StoreU(hn::IfThenElse(taken, still, was_still), tag, at.still + i);
    if (hn::AllTrue(tag, taken)) return;
    std::array<std::uint8_t, 8> bits{};
    hn::StoreMaskBits(tag, hn::Not(taken), bits.data());
    for (std::size_t lane = 0; lane < hn::Lanes(tag); ++lane) {
      others[listed] = i + lane;
      listed += (bits[0] >> lane) & 1;
    }
  });
  return listed;
}

}  // namespace eigenwatch::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
#include "core/simd_dispatch.h"

namespace eigenwatch::kernels {

HWY_EXPORT(has_nan);
HWY_EXPORT(standardize);
HWY_EXPORT(copy_known);
HWY_EXPORT(add);
HWY_EXPORT(scaled_sizes);
HWY_EXPORT(add_clipped);
HWY_EXPORT(largest_product);
HWY_EXPORT(squares);
HWY_EXPORT(combine);
HWY_EXPORT(multiply);
HWY_EXPORT(scale_and_dot);
HWY_EXPORT(score_whole);
HWY_EXPORT(advance_lags);
HWY_EXPORT(accumulate);
HWY_EXPORT(take_routine);

bool has_nan(std::size_t count, const double* values) { return EIGENWATCH_DISPATCH(has_nan)(count, values); }

void standardize(std::size_t count, const double* sample, const double* mean, const double* gain,
                 double reach, float* out) {
  EIGENWATCH_DISPATCH(standardize)(count, sample, mean, gain, reach, out);
}

bool copy_known(std::size_t width, const float* from, float* to) {
  return EIGENWATCH_DISPATCH(copy_known)(width, from, to);
}

void add(std::size_t width, const float* a, const float* b, float* out) {
  EIGENWATCH_DISPATCH(add)(width, a, b, out);
}

void scaled_sizes(std::size_t width, const float* residuals, float distance, float usual, float* out) {
  EIGENWATCH_DISPATCH(scaled_sizes)(width, residuals, distance, usual, out);
}

void add_clipped(std::size_t width, const float* values, const float* reach, float* sums) {
  EIGENWATCH_DISPATCH(add_clipped)(width, values, reach, sums);
}

float largest_product(std::size_t width, const float* a, const float* b) {
  return EIGENWATCH_DISPATCH(largest_product)(width, a, b);
}

Squares squares(std::size_t width, const float* values, const float* counted) {
  return EIGENWATCH_DISPATCH(squares)(width, values, counted);
}

void combine(std::size_t width, std::size_t count, const float* columns, const float* weights, float* out) {
  EIGENWATCH_DISPATCH(combine)(width, count, columns, weights, out);
}

void multiply(const Symmetric& matrix, const float* vector, float* out) {
  EIGENWATCH_DISPATCH(multiply)(matrix, vector, out);
}

float scale_and_dot(std::size_t width, const float* a, const float* b, const float* c, float* out) {
  return EIGENWATCH_DISPATCH(scale_and_dot)(width, a, b, c, out);
}

float score_whole(const Symmetric& matrix, const float* sample, const float* deviation, float* known,
                  float* pull, float* standardized) {
  return EIGENWATCH_DISPATCH(score_whole)(matrix, sample, deviation, known, pull, standardized);
}

void advance_lags(std::size_t width, const float* now, const float* intercept, const float* weights,
                  float* lags, float* change) {
  EIGENWATCH_DISPATCH(advance_lags)(width, now, intercept, weights, lags, change);
}

float accumulate(std::size_t width, const Average* averages, const ViewInput* views, const float* counted,
                 float* const* states) {
  return EIGENWATCH_DISPATCH(accumulate)(width, averages, views, counted, states);
}

std::size_t take_routine(std::size_t count, const Routine& routine, const double* readings, double* clean,
                         std::uint32_t* others) {
  return EIGENWATCH_DISPATCH(take_routine)(count, routine, readings, clean, others);
}

}  // namespace eigenwatch::kernels
#endif
