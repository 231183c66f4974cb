#pragma once

#include <chrono>
#include <string>
#include <string_view>
#include <vector>

// Terminal output. Names from history files and messages pass through here, so control characters are
// escaped.
namespace eigenwatch::cli {

// A line of results, on standard output.
void print(std::string_view line);

// A line of diagnostics, on standard error.
void say(std::string_view line);
void say(const std::vector<std::string>& lines);

// Lays out rows in columns. The first column and columns of text are left-aligned, and numbers right-aligned.
std::string table(const std::vector<std::vector<std::string>>& rows);

std::string percent(double part, double whole = 1);

// A progress bar on standard error. It appears only on a terminal, and only if the work takes more than a
// moment.
class ProgressBar {
 public:
  explicit ProgressBar(std::string_view label);
  ProgressBar(const ProgressBar&) = delete;
  ProgressBar& operator=(const ProgressBar&) = delete;
  ~ProgressBar() { erase(); }

  void operator()(double share);
  void erase();

 private:
  std::string_view label_;
  bool terminal_;
  bool shown_ = false;
  std::chrono::steady_clock::time_point next_;
};

}  // namespace eigenwatch::cli
