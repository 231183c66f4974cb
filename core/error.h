#pragma once

#include <fmt/core.h>

#include <stdexcept>
#include <utility>

namespace eigenwatch {

// A failure whose message is written for the user: it names the cause and, where there is one, the fix.
class Error : public std::runtime_error {
 public:
  template <typename... Args>
  explicit Error(fmt::format_string<Args...> message, Args&&... args)
      : std::runtime_error(fmt::format(message, std::forward<Args>(args)...)) {}
};

// Data stored by a newer release. It is refused, and never treated as damaged and overwritten.
class NewerFormat : public Error {
 public:
  using Error::Error;
};

}  // namespace eigenwatch
