#include "cli/terminal.h"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>

#include "core/error.h"
#include "io/user_text.h"

namespace eigenwatch::cli {

using namespace std::chrono_literals;

void print(std::string_view line) {
  if (std::fputs((printable(line, true) + '\n').c_str(), stdout) < 0 || std::fflush(stdout) != 0) {
    throw Error("cannot write standard output");
  }
}

void say(std::string_view line) { std::fputs((printable(line, true) + '\n').c_str(), stderr); }

void say(const std::vector<std::string>& lines) {
  for (const std::string& line : lines) say(line);
}

std::string table(const std::vector<std::vector<std::string>>& rows) {
  const auto length = [](const std::string& cell) {
    return static_cast<std::size_t>(
        std::ranges::count_if(cell, [](char byte) { return (byte & 0xc0) != 0x80; }));
  };
  std::vector<std::size_t> widths(rows.front().size());
  std::vector<bool> numeric(widths.size(), true);
  for (const auto& row : rows) {
    for (std::size_t c = 0; c < row.size(); ++c) {
      widths[c] = std::max(widths[c], length(printable(row[c])));
      if (&row != &rows.front() && (c == 0 || (!row[c].empty() && is_letter(row[c].front()))))
        numeric[c] = false;
    }
  }
  std::vector<std::string> lines;
  for (const auto& row : rows) {
    std::string& line = lines.emplace_back();
    for (std::size_t c = 0; c < row.size(); ++c) {
      const std::string cell = printable(row[c]);
      const std::string padding(widths[c] - length(cell), ' ');
      line += "  " + (numeric[c] ? padding + cell : cell + padding);
    }
    line.erase(line.find_last_not_of(' ') + 1);
  }
  return fmt::format("{}", fmt::join(lines, "\n"));
}

std::string percent(double part, double whole) {
  const double share = whole > 0 ? 100 * part / whole : 0;
  return fmt::format("{:.{}f}%", share, share > 0 && share < 1 ? 2 : 1);
}

ProgressBar::ProgressBar(std::string_view label)
    : label_(label), terminal_(isatty(STDERR_FILENO) == 1), next_(std::chrono::steady_clock::now() + 200ms) {}

void ProgressBar::operator()(double share) {
  constexpr int kWidth = 30;
  const auto now = std::chrono::steady_clock::now();
  if (!terminal_ || now < next_) return;
  next_ = now + 100ms;
  shown_ = true;
  const std::string done(static_cast<std::size_t>(std::clamp(share, 0.0, 1.0) * kWidth), '#');
  fmt::print(stderr, "\r{} [{:.<{}}] {:3.0f}%", label_, done, kWidth, 100 * share);
}

void ProgressBar::erase() {
  if (shown_) std::fputs("\r\x1b[K", stderr);
  shown_ = false;
}

}  // namespace eigenwatch::cli
