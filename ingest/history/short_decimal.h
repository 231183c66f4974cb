#pragma once

#include <cstddef>
#include <span>

// Fast parsing of short decimal numbers, which nearly all readings are. Each is read in one vector register,
// without the branches on its length that dominate a general parser. The result is exact: both the digits and
// the power of ten are doubles without rounding, and one division rounds correctly.
namespace eigenwatch::short_decimal {

// This many bytes after the line's end must be readable.
constexpr std::ptrdiff_t kReach = 64;

struct Run {
  std::size_t count = 0;
  const char* next = nullptr;  // the field after them, or one past `end` if there is none
};

// Reads fields of up to 15 characters from `at` on, until `values` is full or one has another form.
Run read(const char* at, const char* end, char delimiter, char mark, std::span<double> values);

}  // namespace eigenwatch::short_decimal
