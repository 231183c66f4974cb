#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "core/time.h"

// The options of a fit, and their validation.
namespace eigenwatch {

struct RunningRule {
  std::string sensor;
  bool above = true;
  bool inclusive = false;
  double threshold = 0;
};

struct FitOptions {
  // The share of normal samples that may score past the limit, all evidence together.
  double false_alarm_rate = 0.001;

  // How many components T² and SPE retain: a number, a share of the variance, or by default as many as
  // best reconstruct held-out data.
  std::optional<int> components;
  std::optional<double> variance;

  // Samples count only while this rule is true, and once it has been true for `settle`.
  std::optional<RunningRule> running;
  Duration settle{};

  // Modes come from this column, or else from clustering, into at most `max_modes`.
  std::optional<std::string> mode_column;
  int max_modes = 8;

  // Ambient and load sensors.
  std::vector<std::string> drivers;

  // When updating a model: the share of its weight that it loses first.
  double forget = 0;

  // Whether the samples carry real times.
  bool timed = true;

  // The model is the same for any number of threads.
  std::size_t threads = 1;

  // The most rows kept in memory for screening and calibration. By default, as many as fit in about 24 MB.
  std::optional<std::size_t> sample_rows;
};

// Fewer rows than this cannot be split into folds.
constexpr std::size_t kLeastTrainingRows = 20;

// Throws an Error that names the setting, its value and the rule.
void validate(const FitOptions& options);
void validate_false_alarm_rate(double rate);

}  // namespace eigenwatch
