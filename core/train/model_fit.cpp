#include "core/train/model_fit.h"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>
#include <set>

#include "core/align/period.h"
#include "core/error.h"
#include "core/parallel.h"
#include "core/reading.h"
#include "core/statistics.h"
#include "core/text.h"
#include "core/train/clustering.h"
#include "core/train/imputation.h"
#include "core/train/mode_fit.h"
#include "core/train/outliers.h"
#include "core/train/training_notes.h"
#include "core/train/update.h"
#include "core/tuning.h"

namespace eigenwatch {
namespace {

// The period stays zero where timestamps are too coarse to tell successive samples apart.
void measure_period(const TrainingSet& set, Model& model) {
  std::vector<Duration> steps;
  for (Index row = 1; row < set.rows(); ++row) {
    if (set.follows[row]) steps.push_back(elapsed(set.times[row - 1], set.times[row]));
  }
  if (steps.empty() || quantile(steps, 0.25) <= Duration::zero()) return;
  model.period = period_of_series(steps);
  model.fast_step = std::min(model.period * 3 / 5, quantile(steps, 0.01));
}

void remove_codes(TrainingSet& set, std::size_t threads, Model& model) {
  const std::vector<std::vector<double>> codes = find_missing_codes(set, threads);
  std::set<double> seen;
  std::size_t count = 0;
  for (Index column = 0; column < set.columns(); ++column) {
    for (const double code : codes[column]) {
      std::vector<double>& known = model.sensors[column].missing_codes;
      if (std::ranges::count(known, code) == 0) known.push_back(code);
      for (double& reading : set.values.col(column)) {
        if (reading != code) continue;
        reading = kNoValue;
        seen.insert(code);
        ++count;
      }
    }
  }
  if (count > 0) {
    model.notes.push_back(fmt::format("Took {} as a code for a missing reading, {}.",
                                      fmt::join(seen, " and "), count_of(count, "time")));
  }
}

void keep_columns(const std::vector<Index>& columns, TrainingSet& set, Model& model) {
  const auto renumber = [&](std::size_t& sensor) {
    const auto found = std::ranges::find(columns, static_cast<Index>(sensor));
    if (found == columns.end()) {
      throw Error(
          "{} is empty or a counter, so it cannot be used as the running condition or the mode column",
          model.sensors[sensor].name);
    }
    sensor = found - columns.begin();
  };
  if (model.running) renumber(model.running->sensor);
  if (model.mode_sensor) renumber(*model.mode_sensor);
  if (std::ssize(columns) == set.columns()) return;
  std::vector<Sensor> sensors;
  for (const Index column : columns) sensors.push_back(std::move(model.sensors[column]));
  model.sensors = std::move(sensors);
  set.values = Rows(set.values(Eigen::all, columns));
}

void remove_empty_rows(TrainingSet& set, Notes& notes) {
  std::vector<bool> kept(set.rows());
  for (Index row = 0; row < set.rows(); ++row)
    kept[row] = set.values.row(row).array().isNaN().count() * 4 <= set.columns() * 3;
  const Index empty = std::ranges::count(kept, false);
  if (empty == 0) return;
  notes.push_back(fmt::format("Left out {} with few readings or none.", count_of(empty, "row")));
  set = set.subset(kept);
}

void require_enough(const TrainingSet& set, const Model& model) {
  const auto varying = std::ranges::count_if(model.sensors, &Sensor::related);
  const std::string reasons =
      fmt::format("{}{}", model.notes.empty() ? "" : ". ", fmt::join(model.notes, " "));
  if (varying < 2) {
    throw Error("sensors are checked against each other, so a model needs two that vary, but there {}{}",
                varying == 0 ? "are none" : "is only one", reasons);
  }
  if (std::ssize(set.times) < static_cast<Index>(kLeastTrainingRows)) {
    throw Error("only {} left to learn from, and a model needs at least {}{}", count_of(set.rows(), "row"),
                kLeastTrainingRows, reasons);
  }
}

// Each related sensor's standard deviation, and 0 for the others.
Vector spread_of(const TrainingSet& set, const std::vector<Sensor>& sensors) {
  Vector spread = Vector::Zero(set.columns());
  for (Index column = 0; column < set.columns(); ++column) {
    std::vector<double> readings = set.known(column);
    if (!sensors[column].related() || readings.size() < 2) continue;
    Eigen::Map<Vector> values(readings.data(), std::ssize(readings));
    const double origin = readings.front();  // a flat sensor must come out at exactly zero
    values.array() -= origin;
    spread[column] = (values.array() - values.mean()).matrix().stableNorm() / std::sqrt(values.size() - 1);
  }
  return spread;
}

Partition find_modes(const TrainingSet& set, const Vector& spread, const FitOptions& options, Model& model) {
  Rows rows = completed(set.values);
  const Eigen::RowVectorXd mean = rows.colwise().mean();
  rows.rowwise() -= mean;
  rows.array().rowwise() *= (spread.array() > 0).select(spread.array().inverse(), 0.0).transpose().eval();
  if (!model.mode_sensor) return cluster_modes(set, rows, options.max_modes, options.timed, model.notes);
  return modes_from_column(set, rows, static_cast<Index>(*model.mode_sensor),
                           model.sensors[*model.mode_sensor].name, model.notes);
}

void widen_ranges(const TrainingSet& set, std::vector<Sensor>& sensors) {
  for (const auto& row : set.values.rowwise()) {
    for (Index column = 0; column < set.columns(); ++column) {
      if (row[column] < sensors[column].lowest) sensors[column].lowest = row[column];
      if (row[column] > sensors[column].highest) sensors[column].highest = row[column];
    }
  }
}

}  // namespace

void fit_model(const ModelInputs& inputs, TrainingSet set, Model& model) {
  const auto& [options, stream, prior] = inputs;
  const double thinning = stream != nullptr ? stream->offered / static_cast<double>(set.rows()) : 1;
  if (options.timed) measure_period(set, model);
  if (prior != nullptr) adopt(*prior, model);
  for (Index row = 1; row < set.rows() && options.timed; ++row) {
    if (is_gap(elapsed(set.times[row - 1], set.times[row]), model.period)) set.follows[row] = false;
  }

  remove_codes(set, options.threads, model);
  std::vector<Index> columns(set.columns());
  std::iota(columns.begin(), columns.end(), 0);
  if (prior == nullptr) columns = assign_roles(set, model.sensors, model.notes);
  keep_columns(columns, set, model);
  require_enough(set, model);
  remove_empty_rows(set, model.notes);
  for_each_index(set.columns(), options.threads, [&, is_new = prior == nullptr](Index column) {
    Sensor& sensor = model.sensors[column];
    sensor.missing_limit = std::max(sensor.missing_limit, missing_limit(set, column));
    if (is_new) std::tie(sensor.lowest, sensor.highest) = std::pair(kAbsurd, -kAbsurd);
  });
  bool needed_screening = remove_bad_data(set, model.sensors, options, model.notes);
  require_enough(set, model);

  const Vector spread = spread_of(set, model.sensors);
  const Partition partition = find_modes(set, spread, options, model);
  model.transition = std::max(model.transition, partition.transition);
  needed_screening |= std::ranges::count(partition.mode_of, 0) < set.rows();
  std::size_t sampled_rows = 0;
  for (int index = 0; index < partition.modes; ++index) {
    TrainingSet rows = set.subset(partition.members(index));
    if (index + 1 == partition.modes) set = {};
    const auto unit_of = [&] {
      return Vector(spread_of(rows, model.sensors).cwiseMax(tuning::kLeastUnitShare * spread));
    };
    if (partition.modes > 1 && spread_of(rows, model.sensors).isZero(0)) {
      model.notes.push_back(
          fmt::format("Left out {} in which no sensor varies. If the asset is stopped then, give --running.",
                      count_of(rows.rows(), "row")));
      continue;
    }
    needed_screening |=
        remove_outliers(rows, model.sensors, unit_of(), options, model.notes) * 2000 > rows.rows();
    require_enough(rows, model);
    widen_ranges(rows, model.sensors);

    // Rows outside the sample were screened for size alone, which will do only where the sample was clean.
    const std::optional<Factor> all_rows =
        stream != nullptr && !needed_screening ? stream->of(columns) : std::nullopt;
    if (stream != nullptr && !all_rows) sampled_rows += rows.rows();
    const std::optional<double> label =
        partition.labels.empty() ? std::nullopt : std::optional(partition.labels[index]);
    Mode* known = prior != nullptr ? mode_to_update(rows, label, model) : nullptr;
    const Vector unit = known != nullptr ? known->relationships.unit : unit_of();
    Mode mode = fit_mode(
        {rows, model.sensors, unit, options, model.period, thinning, all_rows ? &*all_rows : nullptr, known});
    mode.label = label;
    (known != nullptr ? *known : model.modes.emplace_back()) = std::move(mode);
  }
  if (model.modes.empty()) throw Error("no sensor varies within any one mode");
  if (sampled_rows > 0) {
    model.notes.push_back(
        fmt::format("Fitted on an evenly spread sample of {}, because these data needed screening, and only "
                    "that many rows are kept in memory for it.",
                    count_of(sampled_rows, "row")));
  }
  add_training_notes(model);
}

}  // namespace eigenwatch
