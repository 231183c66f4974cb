#include "core/text.h"

#include <fmt/compile.h>
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

namespace eigenwatch {

std::string list_of(const std::vector<std::string>& names, std::size_t most) {
  if (names.size() < 2) return names.empty() ? "" : names.front();
  const bool cut = names.size() > most;
  const auto last = names.begin() + static_cast<std::ptrdiff_t>(cut ? most - 1 : names.size() - 1);
  return fmt::format("{} and {}", fmt::join(names.begin(), last, ", "),
                     cut ? fmt::format("{} more", names.end() - last) : *last);
}

std::string count_of(std::size_t count, std::string_view noun) {
  return fmt::format("{} {}{}", fmt::group_digits(count), noun, count == 1 ? "" : "s");
}

void append_time(Time time, std::string& text) {
  using namespace std::chrono;
  const auto second = floor<seconds>(time);
  const auto day = floor<days>(second);
  const year_month_day date(day);
  const hh_mm_ss clock(second - day);
  // Padded fields are slow to format, so each is written with a leading 1, which a mark then replaces.
  std::array<char, 32> digits{};
  char* const end = fmt::format_to(digits.data(), FMT_COMPILE("{}{}{}{}{}{}"), static_cast<int>(date.year()),
                                   100 + static_cast<unsigned>(date.month()),
                                   100 + static_cast<unsigned>(date.day()), 100 + clock.hours().count(),
                                   100 + clock.minutes().count(), 100 + clock.seconds().count());
  digits[4] = digits[7] = '-';
  digits[10] = 'T';
  digits[13] = digits[16] = ':';
  text.append(digits.data(), end);
  if (time != second) {
    text += fmt::format(".{:09}", (time - second).count());
    while (text.ends_with("000")) text.resize(text.size() - 3);
  }
  text += 'Z';
}

std::string format_time(Time time) {
  std::string text;
  append_time(time, text);
  return text;
}

std::string format_duration(Duration duration) {
  const double seconds = to_seconds(duration);
  if (seconds < 1) return fmt::format("{:.3g} ms", seconds * 1000);
  if (seconds < 120) return fmt::format("{:.3g} s", seconds);
  if (seconds < 3600) return fmt::format("{:.3g} min", seconds / 60);
  if (seconds < 2 * 86400) return fmt::format("{:.3g} h", seconds / 3600);
  return fmt::format("{:.4g} days", seconds / 86400);
}

std::string format_range(Time from, Time to, bool timed) {
  if (timed) return fmt::format("from {} to {}", format_time(from), format_time(to));
  return fmt::format("from row {} to row {}", row_number(from), row_number(to));
}

void append_number(double value, std::string& out) {
  std::array<char, 32> digits{};
  out.append(digits.data(), fmt::format_to(digits.data(), FMT_COMPILE("{}"), value));
}

std::string format_reading(double value, double precision) {
  const double size = std::abs(value);
  if (!(precision > 0) || size > 1e15 || precision < 1e-7) return fmt::format("{:.6g}", value);
  return fmt::format("{:.{}f}", value, std::max(-static_cast<int>(std::floor(std::log10(precision))), 0));
}

}  // namespace eigenwatch
