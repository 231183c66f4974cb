#include "io/timestamp.h"

#include <fast_float/fast_float.h>

#include <cmath>
#include <cstdint>

#include "io/user_text.h"

namespace eigenwatch {
namespace {

using namespace std::chrono;

// The forms differ by field and separator in too many ways for a list of format strings, so stamps are
// read field by field.
class Scanner {
 public:
  explicit Scanner(std::string_view text) : rest_(text) {}

  [[nodiscard]] bool done() const { return rest_.empty(); }
  [[nodiscard]] char peek(std::size_t ahead = 0) const { return ahead < rest_.size() ? rest_[ahead] : '\0'; }
  [[nodiscard]] std::string_view rest() const { return rest_; }

  bool take(char c) {
    if (done() || peek() != c) return false;
    rest_.remove_prefix(1);
    return true;
  }

  void skip(std::string_view any) {
    while (!done() && std::ranges::count(any, peek()) > 0) rest_.remove_prefix(1);
  }

  [[nodiscard]] std::size_t digits_ahead() const {
    std::size_t count = 0;
    while (is_digit(peek(count))) ++count;
    return count;
  }

  // -1 if there is no digit.
  int number(std::size_t most_digits) {
    if (!is_digit(peek())) return -1;
    int value = 0;
    for (; most_digits > 0 && is_digit(peek()); --most_digits, rest_.remove_prefix(1))
      value = value * 10 + (peek() - '0');
    return value;
  }

  // The digits after a decimal mark, as a share of `unit`.
  Duration fraction(Duration unit) {
    Duration sum{};
    for (; is_digit(peek()); rest_.remove_prefix(1)) sum += (unit /= 10) * (peek() - '0');
    return sum;
  }

  std::string_view word() {
    std::size_t length = 0;
    while (is_letter(peek(length))) ++length;
    const std::string_view found = rest_.substr(0, length);
    rest_.remove_prefix(length);
    return found;
  }

 private:
  std::string_view rest_;
};

// 0 if `word` is no month's name or its abbreviation.
int month_named(std::string_view word) {
  constexpr auto kMonths =
      std::to_array<std::string_view>({"january", "february", "march", "april", "may", "june", "july",
                                       "august", "september", "october", "november", "december"});
  const auto found = std::ranges::find_if(
      kMonths, [&](std::string_view name) { return is_one_of(word, {name.substr(0, word.size())}); });
  return word.size() < 3 || found == kMonths.end() ? 0 : static_cast<int>(found - kMonths.begin()) + 1;
}

bool scan_date(Scanner& scanner, ParsedTimestamp& stamp) {
  stamp.has_date = true;
  if (scanner.digits_ahead() >= 8) {
    stamp.date = {scanner.number(4), scanner.number(2), scanner.number(2)};
    stamp.order = DateOrder::kYmd;
    return true;
  }
  char separator = 0;
  for (std::size_t field = 0; field < 3; ++field) {
    if (field > 0) {
      separator = scanner.peek();
      scanner.skip("-/., ");
    }
    const std::size_t digits = scanner.digits_ahead();
    if (digits == 0) {
      stamp.date[field] = month_named(scanner.word());
      if (stamp.date[field] == 0 || field == 2) return false;
      if (!stamp.order) stamp.order = field == 0 ? DateOrder::kMdy : DateOrder::kDmy;
    } else if (digits <= 2 || (digits == 4 && field != 1)) {
      stamp.date[field] = scanner.number(4);
      if (digits == 4 && field == 0) stamp.order = DateOrder::kYmd;
      stamp.year_last = digits == 4 && field == 2;
    } else {
      return false;
    }
  }
  // No locale puts the month first with dots.
  if (!stamp.order && stamp.year_last && separator == '.') stamp.order = DateOrder::kDmy;
  return stamp.order || (separator != ' ' && separator != ',');
}

bool scan_clock(Scanner& scanner, ParsedTimestamp& stamp) {
  const bool compact = scanner.digits_ahead() >= 4;
  const auto next_field = [&] {
    return compact ? is_digit(scanner.peek()) : scanner.take(':') || scanner.take('.');
  };
  int hour = scanner.number(2);
  const int minute = next_field() ? scanner.number(2) : -1;
  const int second = next_field() ? scanner.number(2) : 0;
  Duration fraction{};
  if (scanner.take('.') || scanner.take(',') || scanner.take(':')) fraction = scanner.fraction(1s);
  scanner.skip(" ");
  const char half = to_lower(scanner.peek());
  if ((half == 'a' || half == 'p') && hour >= 0 && hour <= 12) {
    Scanner ahead = scanner;
    const std::string_view word = ahead.word();
    if (is_one_of(word, {"am", "pm"}) ||
        (word.size() == 1 && ahead.take('.') && is_one_of(ahead.word(), {"m"}))) {
      hour = hour % 12 + (half == 'p' ? 12 : 0);
      scanner = ahead;
      scanner.skip(". ");
    }
  }
  if (hour < 0 || minute < 0 || second < 0 || minute > 59 || second > 60 ||
      hour * 3600 + minute * 60 + second > 86400)
    return false;
  stamp.clock = hours(hour) + minutes(minute) + seconds(second) + fraction;
  return true;
}

void skip_weekday(Scanner& scanner) {
  Scanner ahead = scanner;
  if (!is_one_of(ahead.word().substr(0, 3), {"mon", "tue", "wed", "thu", "fri", "sat", "sun"})) return;
  ahead.skip(",. ");
  scanner = ahead;
}

// The commonest form by far, "2026-03-01T08:00:00", at fixed places.
bool scan_iso(std::string_view text, ParsedTimestamp& stamp) {
  if (text.size() < 19 || text[4] != '-' || text[7] != '-' || text[13] != ':' || text[16] != ':')
    return false;
  if ((text[10] != 'T' && text[10] != ' ') || (text.size() > 19 && text.substr(19) != "Z")) return false;
  bool digits = true;
  const auto pair = [&](std::size_t at) {
    digits &= is_digit(text[at]) && is_digit(text[at + 1]);
    return (text[at] - '0') * 10 + text[at + 1] - '0';
  };
  stamp = {.has_date = true, .date = {pair(0) * 100 + pair(2), pair(5), pair(8)}, .order = DateOrder::kYmd};
  stamp.clock = hours(pair(11)) + minutes(pair(14)) + seconds(pair(17));
  if (text.size() > 19) stamp.offset = 0min;
  return digits && pair(11) < 24 && pair(14) < 60 && pair(17) < 60;
}

}  // namespace

std::optional<minutes> parse_offset(std::string_view text) {
  Scanner scanner(text);
  const std::string_view name = scanner.word();
  constexpr auto kZones = std::to_array<std::pair<std::string_view, int>>({{"", 0},
                                                                           {"z", 0},
                                                                           {"utc", 0},
                                                                           {"gmt", 0},
                                                                           {"cet", 1},
                                                                           {"cest", 2},
                                                                           {"eet", 2},
                                                                           {"eest", 3},
                                                                           {"est", -5},
                                                                           {"edt", -4},
                                                                           {"cdt", -5},
                                                                           {"mst", -7},
                                                                           {"mdt", -6},
                                                                           {"pst", -8},
                                                                           {"pdt", -7}});
  const auto* zone =
      std::ranges::find_if(kZones, [&](const auto& known) { return is_one_of(name, {known.first}); });
  if (zone == kZones.end() || text.empty()) return std::nullopt;
  scanner.skip(" ");
  if (scanner.done()) return hours(zone->second);
  const int sign = scanner.take('+') ? 1 : scanner.take('-') ? -1 : 0;
  const int hour = scanner.number(2);
  scanner.take(':');
  const int minute = std::max(scanner.number(2), 0);
  if (sign == 0 || zone->second != 0 || hour < 0 || hour > 14 || minute > 59 || !scanner.done())
    return std::nullopt;
  return sign * (hours(hour) + minutes(minute));
}

std::string expand_compact(std::string_view digits) {
  std::string text(digits);
  text.resize(std::max<std::size_t>(text.size(), 14), '0');
  return text.insert(8, "T");
}

std::optional<ParsedTimestamp> parse_stamp(std::string_view text) {
  ParsedTimestamp stamp;
  if (scan_iso(text, stamp)) return stamp;
  stamp = {};
  Scanner scanner(text);
  skip_weekday(scanner);
  const std::size_t digits = scanner.digits_ahead();
  if (digits == 0 || digits > 2 || scanner.peek(digits) != ':') {
    if (digits == text.size() || !scan_date(scanner, stamp)) return std::nullopt;
    if (scanner.done()) return stamp;
    const std::size_t before = scanner.rest().size();
    scanner.skip("Tt_,:- ");
    if (scanner.rest().size() == before) return std::nullopt;
  }
  if (!scan_clock(scanner, stamp)) return std::nullopt;
  if (scanner.done()) return stamp;
  stamp.offset = parse_offset(scanner.rest());
  return stamp.offset ? std::optional(stamp) : std::nullopt;
}

std::optional<Time> ParsedTimestamp::resolve(DateOrder assumed) const {
  const Duration within_day = clock.value_or(0s) - offset.value_or(0min);
  if (!has_date) return Time(within_day);
  const DateOrder used = order.value_or(assumed);
  if (used == DateOrder::kYmd && year_last) return std::nullopt;
  auto [y, m, d] = date;
  if (used != DateOrder::kYmd) std::swap(y, d);
  if (used == DateOrder::kMdy) std::swap(m, d);
  if (y < 100) y += y < 69 ? 2000 : 1900;
  if (y < kFirstYear || y > kLastYear || m > 12 || d > 31) return std::nullopt;
  const year_month_day calendar{year(y), month(m), day(d)};
  return calendar.ok() ? std::optional<Time>(sys_days(calendar) + within_day) : std::nullopt;
}

std::optional<Time> parse_count(std::string_view text, Duration unit) {
  double rough = 0;
  const auto [end, error] = fast_float::from_chars(text.begin(), text.end(), rough);
  rough *= static_cast<double>(unit.count());
  if (error != std::errc() || end != text.end() || !(std::abs(rough) < 8.8e18)) return std::nullopt;
  if (text.find_first_of("eE-") != std::string_view::npos)
    return Time(round<microseconds>(Duration(std::llround(rough))));
  Scanner scanner(text);
  std::int64_t whole = 0;
  while (is_digit(scanner.peek())) whole = whole * 10 + scanner.number(1);
  scanner.take('.');
  return Time(whole * unit + scanner.fraction(unit));
}

Duration epoch_unit(double count) {
  const double size = std::abs(count);
  return size < 1e11 ? 1s : size < 1e14 ? 1ms : size < 1e17 ? 1us : 1ns;
}

std::optional<Time> parse_time(std::string_view text) {
  if (const std::optional<ParsedTimestamp> stamp = parse_stamp(text)) {
    return stamp->has_date && stamp->order ? stamp->resolve(*stamp->order) : std::nullopt;
  }
  double count = 0;
  fast_float::from_chars(text.begin(), text.end(), count);
  return parse_count(text, epoch_unit(count));
}

std::optional<Duration> parse_duration(std::string_view text) {
  const std::size_t digits = std::min(text.find_first_not_of("0123456789."), text.size());
  const std::string_view name = trim(text.substr(digits));
  Duration unit{};
  if (is_one_of(name, {"ms"})) unit = 1ms;
  if (is_one_of(name, {"", "s", "sec"})) unit = 1s;
  if (is_one_of(name, {"m", "min"})) unit = 1min;
  if (is_one_of(name, {"h"})) unit = 1h;
  if (is_one_of(name, {"d"})) unit = days(1);
  const std::optional<Time> count = unit > 0s ? parse_count(text.substr(0, digits), unit) : std::nullopt;
  if (!count || count->time_since_epoch() > kLongestDuration) return std::nullopt;
  return count->time_since_epoch();
}

}  // namespace eigenwatch
