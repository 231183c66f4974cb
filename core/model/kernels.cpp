#include "core/model/kernels.h"

#include "core/model/channels.h"

// Highway includes this file again for each instruction set. Eight lanes leave AVX-512 nothing to add.
#define HWY_DISABLED_TARGETS (HWY_AVX3 | HWY_AVX3_DL | HWY_SSSE3)
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/model/kernels.cpp"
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

bool copy_known(std::size_t width, const float* from, float* to) {
  bool all_known = true;
  for (std::size_t i = 0; i < width; i += hn::Lanes(kTag)) {
    const Vec value = load(from + i);
    const auto known = hn::Eq(value, value);
    all_known &= hn::AllTrue(kTag, known);
    store(hn::IfThenElseZero(known, value), to + i);
  }
  return !all_known;
}

// Several sums at once hide the latency of each.
template <std::size_t kSums>
HWY_INLINE void combine_rows(std::size_t width, std::size_t count, const float* columns, const float* weights,
                             float* out) {
  Vec sums[kSums];  // NOLINT(modernize-avoid-c-arrays): std::array would drop the vector type's attributes
  for (Vec& sum : sums) sum = hn::Zero(kTag);
  for (std::size_t j = 0; j < count; ++j, columns += width) {
    const Vec weight = hn::Set(kTag, weights[j]);
    for (std::size_t s = 0; s < kSums; ++s) {
      sums[s] = hn::MulAdd(load(columns + s * hn::Lanes(kTag)), weight, sums[s]);
    }
  }
  for (std::size_t s = 0; s < kSums; ++s) store(sums[s], out + s * hn::Lanes(kTag));
}

template <std::size_t kSums>
HWY_INLINE void combine_from(std::size_t row, std::size_t width, std::size_t count, const float* columns,
                             const float* weights, float* out) {
  for (; row + kSums * hn::Lanes(kTag) <= width; row += kSums * hn::Lanes(kTag)) {
    combine_rows<kSums>(width, count, columns + row, weights, out + row);
  }
  if constexpr (kSums > 1) combine_from<kSums - 1>(row, width, count, columns, weights, out);
}

void combine(std::size_t width, std::size_t count, const float* columns, const float* weights, float* out) {
  combine_from<8>(0, width, count, columns, weights, out);
}

float scale_and_dot(std::size_t width, const float* a, const float* b, const float* c, float* out) {
  Vec sum = hn::Zero(kTag);
  for (std::size_t i = 0; i < width; i += hn::Lanes(kTag)) {
    const Vec value = load(a + i);
    sum = hn::MulAdd(value, load(c + i), sum);
    store(hn::Mul(value, load(b + i)), out + i);
  }
  return hn::GetLane(hn::SumOfLanes(kTag, sum));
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

float accumulate(std::size_t width, const Average& average, const float* residual, const float* lost,
                 const float* counted, float* state) {
  const Vec weight = hn::Set(kTag, average.weight);
  const Vec keep = hn::Set(kTag, 1 - average.weight);
  const Vec largest_input = hn::Set(kTag, average.largest_input);
  const Vec ceiling = hn::Set(kTag, average.ceiling);
  Vec worst = hn::Zero(kTag);
  for (std::size_t i = 0; i < width; i += hn::Lanes(kTag)) {
    Vec input = load(residual + i);
    const auto known = hn::Eq(input, input);
    if (average.clip != nullptr) input = clamp(input, load(average.clip + i));
    if (average.squared) input = hn::Sub(hn::Mul(input, input), load(average.centre + i));
    Vec bound = load(average.bound + i);
    if (lost != nullptr) {
      const Vec lone = load(average.lone_bound + i);
      const Vec usual = hn::Mul(bound, bound);
      bound = hn::Sqrt(hn::MulAdd(load(lost + i), hn::Sub(hn::Mul(lone, lone), usual), usual));
    }
    input = clamp(hn::Div(input, bound), largest_input);
    const Vec before = load(state + i);
    const Vec after = clamp(hn::MulAdd(input, weight, hn::Mul(before, keep)), ceiling);
    store(hn::IfThenElse(known, after, before), state + i);
    const Vec size = average.squared ? after : hn::Abs(after);
    worst = hn::Max(worst, hn::IfThenElseZero(known, hn::Mul(size, load(counted + i))));
  }
  return hn::GetLane(hn::MaxOfLanes(kTag, worst));
}

}  // namespace eigenwatch::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace eigenwatch::kernels {

HWY_EXPORT(copy_known);
HWY_EXPORT(combine);
HWY_EXPORT(scale_and_dot);
HWY_EXPORT(advance_lags);
HWY_EXPORT(accumulate);

bool copy_known(std::size_t width, const float* from, float* to) {
  return HWY_DYNAMIC_DISPATCH(copy_known)(width, from, to);
}

void combine(std::size_t width, std::size_t count, const float* columns, const float* weights, float* out) {
  HWY_DYNAMIC_DISPATCH(combine)(width, count, columns, weights, out);
}

float scale_and_dot(std::size_t width, const float* a, const float* b, const float* c, float* out) {
  return HWY_DYNAMIC_DISPATCH(scale_and_dot)(width, a, b, c, out);
}

void advance_lags(std::size_t width, const float* now, const float* intercept, const float* weights,
                  float* lags, float* change) {
  HWY_DYNAMIC_DISPATCH(advance_lags)(width, now, intercept, weights, lags, change);
}

float accumulate(std::size_t width, const Average& average, const float* residual, const float* lost,
                 const float* counted, float* state) {
  return HWY_DYNAMIC_DISPATCH(accumulate)(width, average, residual, lost, counted, state);
}

}  // namespace eigenwatch::kernels
#endif
