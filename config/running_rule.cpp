#include "config/running_rule.h"

#include <charconv>
#include <cmath>

#include "core/error.h"
#include "io/user_text.h"

namespace eigenwatch {

RunningRule parse_running_rule(std::string_view text) {
  const std::size_t sign = text.find_last_of("<>");
  if (sign != std::string_view::npos) {
    RunningRule rule{std::string(trim(text.substr(0, sign))), text[sign] == '>',
                     text.substr(sign + 1).starts_with('=')};
    const std::string_view number = trim(text.substr(sign + (rule.inclusive ? 2 : 1)));
    const auto [end, error] = std::from_chars(number.begin(), number.end(), rule.threshold);
    if (!rule.sensor.empty() && error == std::errc() && end == number.end() && std::isfinite(rule.threshold))
      return rule;
  }
  throw Error("a running condition has the form 'TAG>X' or 'TAG<X', in quotes for the shell, not {}",
              excerpt(text));
}

}  // namespace eigenwatch
