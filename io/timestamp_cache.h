#pragma once

#include <algorithm>
#include <functional>
#include <string>
#include <string_view>

#include "core/time.h"
#include "io/user_text.h"

namespace eigenwatch {

// Speeds up timestamp parsing. Successive timestamps mostly differ only in their seconds, so only those are
// parsed.
class MinuteCache {
 public:
  // Sets `time` and returns true if `text` is in the remembered minute. Returning an optional would double
  // the cost.
  [[nodiscard]] bool recall(std::string_view text, Time& time) const {
    if (opening_.empty() || !text.starts_with(opening_)) return false;
    text.remove_prefix(opening_.size());
    Duration seconds{};
    if (!take_seconds(text, seconds) || !std::ranges::equal(text, closing_, std::equal_to())) return false;
    time = minute_ + seconds;
    return true;
  }

  void remember(std::string_view text, Time time) {
    opening_.clear();
    const std::size_t colon = text.find(':');
    if (colon < 2 || colon == std::string_view::npos || colon + 3 >= text.size() || text[colon + 3] != ':')
      return;
    std::string_view rest = text.substr(colon + 4);
    Duration seconds{};
    minute_ = std::chrono::floor<std::chrono::minutes>(time);
    if (!take_seconds(rest, seconds) || time - minute_ != seconds || rest.starts_with(':') ||
        text.substr(colon - 2, 2) == "24")
      return;
    opening_ = text.substr(0, colon + 4);
    closing_ = rest;
  }

 private:
  static bool take_seconds(std::string_view& text, Duration& seconds) {
    if (text.size() < 2 || text[0] < '0' || text[0] > '5' || !is_digit(text[1])) return false;
    seconds = std::chrono::seconds((text[0] - '0') * 10 + text[1] - '0');
    std::size_t at = 2;
    if (text.size() > 3 && text[2] == '.') {
      Duration unit = std::chrono::seconds(1);
      for (++at; at < text.size() && is_digit(text[at]); ++at) seconds += (unit /= 10) * (text[at] - '0');
    }
    text.remove_prefix(at);
    return true;
  }

  std::string opening_;
  std::string closing_;
  Time minute_;
};

}  // namespace eigenwatch
