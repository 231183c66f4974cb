#include "ingest/history/short_decimal.h"

#include <array>
#include <cstdint>
#include <cstring>

// Highway includes this file again for each instruction set.
#define HWY_DISABLED_TARGETS (HWY_AVX3 | HWY_AVX3_DL | HWY_SSSE3)
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "ingest/history/short_decimal.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace eigenwatch::short_decimal::HWY_NAMESPACE {

#if HWY_TARGET == HWY_SCALAR

Run read(const char* at, const char* /*end*/, char /*delimiter*/, char /*mark*/,
         std::span<double> /*values*/) {
  return {0, at};
}

#else

namespace hn = hwy::HWY_NAMESPACE;

constexpr int kWidth = 16;
constexpr int kBlock = 64;
static_assert(kBlock <= kReach);

// Lookup tables by a field's length and the position of its decimal mark, which is its end if it has none.
struct Forms {
  std::array<std::array<std::uint8_t, kWidth>, kWidth * kWidth> gather{};  // its digits, to the right
  std::array<std::array<double, kWidth>, 2> power{};                       // of ten, with its sign

  constexpr Forms() {
    for (unsigned length = 0; length < kWidth; ++length) {
      power[0][length] = length < 2 ? 1 : 10 * power[0][length - 1];
      power[1][length] = -power[0][length];
      for (unsigned mark = 0; mark <= length; ++mark) {
        auto& places = gather[length * kWidth + mark];
        places.fill(0x80);
        for (unsigned from = length, to = kWidth; from-- > 0;) {
          if (from != mark) places[--to] = from;
        }
      }
    }
  }
};
alignas(64) constexpr Forms kForms;

constexpr hn::Full128<std::uint8_t> kBytes;
constexpr hn::Full128<std::int16_t> kPairs;
constexpr hn::Full128<std::int32_t> kQuads;

HWY_INLINE auto load(const void* from) { return hn::LoadU(kBytes, static_cast<const std::uint8_t*>(from)); }

// A bit for each of a block's characters that passes the test.
template <typename Test>
HWY_INLINE std::uint64_t bits_where(const char* block, Test test) {
  constexpr hn::CappedTag<std::uint8_t, 32> kPart;
  std::uint64_t bits = 0;
#pragma GCC unroll 4
  for (std::size_t at = 0; at < kBlock; at += hn::Lanes(kPart)) {
    std::array<std::uint8_t, 8> bytes{};
    hn::StoreMaskBits(kPart, test(kPart, hn::LoadU(kPart, reinterpret_cast<const std::uint8_t*>(block + at))),
                      bytes.data());
    std::uint32_t part = 0;
    std::memcpy(&part, bytes.data(), sizeof part);
    bits |= std::uint64_t{part} << at;
  }
  return bits;
}

HWY_INLINE std::uint64_t bits_of(const char* block, char wanted) {
  return bits_where(block,
                    [wanted](auto tag, auto text) HWY_ATTR { return hn::Eq(text, hn::Set(tag, wanted)); });
}

// Each two neighbouring lanes as one number, the first worth `weight` times the second.
HWY_INLINE auto join(hn::Vec<decltype(kPairs)> parts, int weight) {
  auto odd = hn::Zero(kQuads);
  const auto even = hn::ReorderWidenMulAccumulate(
      kQuads, parts, hn::BitCast(kPairs, hn::Set(kQuads, (1 << 16) + weight)), hn::Zero(kQuads), odd);
  return hn::RearrangeToOddPlusEven(even, odd);
}

// A minus sign comes out as a leading zero.
HWY_INLINE double number_at(const char* at, std::size_t length, std::size_t point) {
  const auto digits = hn::TableLookupBytesOr0(hn::SaturatedSub(load(at), hn::Set(kBytes, '0')),
                                              load(kForms.gather[length * kWidth + point].data()));
  const auto pairs = hn::ShiftRight<8>(hn::Mul(hn::BitCast(kPairs, digits), hn::Set(kPairs, (10 << 8) + 1)));
  const auto quads = join(pairs, 100);
  const auto halves = join(hn::ReorderDemote2To(kPairs, quads, quads), 10'000);
  const std::uint64_t both = hn::GetLane(hn::BitCast(hn::Full128<std::uint64_t>(), halves));
  const auto whole = static_cast<std::int64_t>((both & 0xffff'ffff) * 100'000'000 + (both >> 32));
  return static_cast<double>(whole) / kForms.power[*at == '-' ? 1 : 0][length - point];
}

// The fields of a block are found and checked all at once, so that none waits for the one before it.
Run read(const char* at, const char* end, char delimiter, char mark, std::span<double> values) {
  double* value = values.data();
  double* const full = value + values.size();
  for (const char* block = nullptr; at != block && at < end;) {
    block = at;
    const std::uint64_t last = end - block < kBlock ? std::uint64_t{1} << (end - block) : 0;
    std::uint64_t stops = (bits_of(block, delimiter) & (last - 1)) | last;
    const std::uint64_t marks = bits_of(block, mark) & (last - 1);
    const std::uint64_t digits = bits_where(block, [](auto tag, auto text) HWY_ATTR {
      return hn::Lt(hn::Sub(text, hn::Set(tag, '0')), hn::Set(tag, 10));
    });
    std::uint64_t edges = stops | marks;
    const std::uint64_t signs = bits_of(block, '-') & (stops << 1 | 1);
    const std::uint64_t second_marks = (~edges + (marks << 1)) & marks;  // the carry stops at the next edge
    const std::uint64_t issues = ~(digits | edges | signs) | second_marks | (edges & ~(digits << 1));
    for (stops &= (issues - 1) & ~issues; stops != 0; stops &= stops - 1) {
      const char* const stop = block + __builtin_ctzll(stops);
      if (value == full || stop - at >= kWidth) return {static_cast<std::size_t>(value - values.data()), at};
      *value++ = number_at(at, stop - at, block + __builtin_ctzll(edges) - at);
      edges &= stops ^ -stops;
      at = stop + 1;
    }
  }
  return {static_cast<std::size_t>(value - values.data()), at};
}

#endif

}  // namespace eigenwatch::short_decimal::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
#include "core/simd_dispatch.h"

namespace eigenwatch::short_decimal {

HWY_EXPORT(read);

Run read(const char* at, const char* end, char delimiter, char mark, std::span<double> values) {
  return EIGENWATCH_DISPATCH(read)(at, end, delimiter, mark, values);
}

}  // namespace eigenwatch::short_decimal
#endif
