#include "core/train/column_screening.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "core/parallel.h"
#include "core/reading.h"
#include "core/statistics.h"
#include "core/text.h"
#include "core/train/options.h"
#include "core/tuning.h"

namespace eigenwatch {
namespace {

// Nines, the ends of an integer type, or negative hundreds.
bool looks_like_code(double value) {
  const std::string digits = fmt::format("{:.12g}", std::abs(value));
  if (digits.find_first_not_of("9.") == std::string::npos) return std::abs(value) >= (value < 0 ? 99 : 999);
  const double size = std::abs(value);
  return size == 32767 || size == 32768 || size == 65535 || size == 2147483647 || size == 2147483648 ||
         size == 4294967295 || (value < 0 && std::fmod(size, 100) == 0);
}

// A code stands apart at one end of the readings, where a saturated reading has neighbours.
bool stands_apart(double code, const std::vector<double>& readings) {
  double low = kAbsurd;
  double high = -kAbsurd;
  for (const double reading : readings) {
    if (reading == code) continue;
    low = std::min(low, reading);
    high = std::max(high, reading);
  }
  if (low > high) return true;
  return code < 0 ? low > code / 2 : high < code / 2;
}

struct Movement {
  std::size_t ups = 0;
  std::size_t downs = 0;
  std::set<double> values;  // up to one more than kMostSetPoints

  explicit Movement(const std::vector<double>& readings) {
    for (std::size_t i = 0; i < readings.size(); ++i) {
      if (values.size() <= tuning::kMostSetPoints) values.insert(readings[i]);
      if (i > 0 && readings[i] > readings[i - 1]) ++ups;
      if (i > 0 && readings[i] < readings[i - 1]) ++downs;
    }
  }
};

// A counter only ever goes up, but for a rare reset that takes it most of the way back.
bool is_counter(const std::vector<double>& readings, const Movement& movement) {
  if (movement.ups < 15 || movement.downs * 20 > movement.ups) return false;
  double run_start = readings.front();
  for (std::size_t i = 1; i < readings.size(); ++i) {
    if (readings[i] >= readings[i - 1]) continue;
    if (readings[i - 1] - readings[i] < 0.5 * (readings[i - 1] - run_start)) return false;
    run_start = readings[i];
  }
  return true;
}

bool is_switch(const Movement& movement, std::size_t rows) {
  if (movement.values.size() == 2 && movement.values.contains(0)) return true;
  return movement.values.size() <= tuning::kMostSetPoints &&
         (movement.ups + movement.downs) * tuning::kRowsPerSetPointMove <= rows;
}

}  // namespace

std::vector<std::vector<double>> find_missing_codes(const TrainingSet& set, std::size_t threads) {
  std::vector<std::vector<double>> codes(set.columns());
  for_each_index(set.columns(), threads, [&](Index column) {
    std::vector<double> readings = set.known(column);
    while (!readings.empty()) {
      const auto [low, high] = std::ranges::minmax(readings);
      const double end = looks_like_code(low) && low < 0 ? low : high;
      // A column of nothing but 999 may be a set-point; one of nothing but -9999 is not.
      if (!looks_like_code(end) || !stands_apart(end, readings) || (low == high && end > -999)) break;
      codes[column].push_back(end);
      std::erase(readings, end);
    }
  });
  std::set<double> everywhere;
  for (const std::vector<double>& own : codes) everywhere.insert(own.begin(), own.end());
  // A logger uses its codes on every tag, though training may not have seen each one fail.
  for (Index column = 0; column < set.columns() && !everywhere.empty(); ++column) {
    const std::vector<double> readings = set.known(column);
    for (const double code : everywhere) {
      if (std::ranges::count(readings, code) == 0 && stands_apart(code, readings))
        codes[column].push_back(code);
    }
  }
  return codes;
}

PlausibleRange plausible_range(std::vector<double> readings) {
  if (readings.empty()) return {-kAbsurd, kAbsurd};
  const double share = std::max(0.01, std::min(1.0 / static_cast<double>(readings.size()), 0.1));
  const double low = quantile(readings, share);
  const double high = quantile(readings, 1 - share);
  const double margin = high > low ? tuning::kPlausibleSpans * (high - low) : kAbsurd;
  return {low - margin, high + margin};
}

std::vector<Index> assign_roles(const TrainingSet& set, std::vector<Sensor>& sensors, Notes& notes) {
  std::vector<Index> kept;
  std::map<std::string_view, std::vector<std::string>> findings;
  const auto least_known =
      static_cast<std::size_t>(tuning::kLeastKnownShare * static_cast<double>(set.rows()));
  for (Index column = 0; column < set.columns(); ++column) {
    Sensor& sensor = sensors[column];
    const std::vector<double> readings = set.known(column);
    const Movement movement(readings);
    const bool declared = sensor.role != Role::kChecked;
    if (readings.size() < std::max(least_known, kLeastTrainingRows / 2)) {
      findings["Left out, as empty or nearly so"].push_back(sensor.name);
      continue;
    }
    if (!declared && is_counter(readings, movement)) {
      findings["Left out, as counters"].push_back(sensor.name);
      continue;
    }
    if (movement.values.size() == 1) {
      sensor.role = Role::kConstant;
      findings["Constant, so watched only for a first move and for missing readings"].push_back(sensor.name);
    } else if (!declared && is_switch(movement, readings.size())) {
      sensor.role = Role::kSwitch;
      findings["On/off tags or set-points, so watched only for missing readings"].push_back(sensor.name);
    }
    kept.push_back(column);
  }
  for (const auto& [finding, names] : findings)
    notes.push_back(fmt::format("{}: {}.", finding, list_of(names)));
  return kept;
}

std::uint32_t missing_limit(const TrainingSet& set, Index column) {
  constexpr Index kLeast = 8;
  constexpr std::size_t kOutages = 5;  // this few gaps are outages, not normal behaviour
  std::vector<bool> missing;
  for (const double reading : set.values.col(column)) missing.push_back(is_missing(reading));
  std::vector<Index> lengths;
  for (const Span& gap : runs_of(missing)) lengths.push_back(gap.count);
  if (lengths.size() <= kOutages) return kLeast;
  return static_cast<std::uint32_t>(std::max(kLeast, 4 * quantile(lengths, 0.9) + 4));
}

}  // namespace eigenwatch
