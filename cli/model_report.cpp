#include "cli/model_report.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "cli/terminal.h"
#include "core/linalg/closed_form.h"
#include "core/monitor/detection_limits.h"
#include "core/text.h"
#include "core/train/training_notes.h"

namespace eigenwatch::cli {
namespace {

using Lines = std::vector<std::string>;
using Table = std::vector<std::vector<std::string>>;

std::string mode_name(const Model& model, std::size_t index) {
  const std::optional<double>& label = model.modes[index].label;
  return fmt::format("Mode {}{}", index + 1,
                     label && model.mode_sensor
                         ? fmt::format(" ({} = {})", model.sensors[*model.mode_sensor].name, *label)
                         : "");
}

std::string mode_summary(const Model& model, const Mode& mode) {
  double rows = 0;
  double alarms = 0;
  Lines periods;
  for (const HeldOutPeriod& period : mode.held_out) {
    rows += static_cast<double>(period.rows);
    alarms += static_cast<double>(period.false_alarms);
    periods.push_back(percent(static_cast<double>(period.false_alarms), static_cast<double>(period.rows)));
  }
  const std::string retained =
      fmt::format("{} retained, explaining {} of the variance.", count_of(mode.pca.components(), "component"),
                  percent(mode.pca.explained(mode.pca.components())));
  if (!shows_false_alarms(model, mode))
    return retained + "\n  There are too few rows to measure the false-alarm rate.";
  return fmt::format("{}\n  False alarms on held-out data: {} overall, and {} in its blocks of rows.",
                     retained, percent(alarms, rows), fmt::join(periods, " "));
}

std::string heading_of(const Sensor& sensor) {
  return sensor.label() + (sensor.unit.empty() ? "" : " [" + sensor.unit + "]");
}

std::string size_of(double size) { return is_missing(size) ? "" : format_reading(size, size / 10); }

std::string sensor_table(const PreparedModel& prepared, std::size_t number) {
  const Model& model = *prepared.model;
  const Pca& pca = model.modes[number].pca;
  Table rows{{"sensor", "role", "mean", "scale", "lowest", "highest", "explained by others",
              "estimate accuracy", "smallest step", "smallest drift"}};
  for (const Capability& can : capabilities(prepared, number)) {
    const auto at = std::ssize(rows) - 1;
    const Sensor& sensor = model.sensors[at];
    const auto reading = [&](double value) {
      return format_reading(value + sensor.offset, pca.scale[at] / 100);
    };
    rows.push_back({heading_of(sensor), std::string(can.role), reading(pca.mean[at]),
                    fmt::format("{:.4g}", pca.scale[at]), reading(sensor.lowest), reading(sensor.highest),
                    sensor.related() ? percent(can.explained) : "",
                    sensor.related() ? "± " + size_of(can.estimate_error) : "", size_of(can.smallest_step),
                    size_of(can.smallest_drift)});
  }
  return table(rows);
}

// Describes the mode with the most rows.
std::string capability_table(const PreparedModel& prepared) {
  const Model& model = *prepared.model;
  const auto main = std::ranges::max_element(model.modes, {}, [](const Mode& mode) { return mode.pca.rows; });
  Table rows{{"sensor", "role", "explained by others", "smallest step", "smallest drift"}};
  for (const Capability& can : capabilities(prepared, main - model.modes.begin())) {
    const Sensor& sensor = model.sensors[rows.size() - 1];
    rows.push_back({heading_of(sensor), std::string(can.role), sensor.related() ? percent(can.explained) : "",
                    size_of(can.smallest_step), size_of(can.smallest_drift)});
  }
  return table(rows) +
         "\n  The smallest step and drift that raise a warning are in each sensor's own units. As the model "
         "ages, a drift must be larger to be found.";
}

std::string largest_loadings(const Model& model, const Vector& direction) {
  std::vector<Index> order(direction.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, std::greater(), [&](Index i) { return std::abs(direction[i]); });
  order.resize(std::min<std::size_t>(order.size(), 4));
  Lines loadings;
  for (const Index i : order)
    loadings.push_back(fmt::format("{} {:+.2f}", model.sensors[i].name, direction[i]));
  return fmt::format("{}", fmt::join(loadings, ", "));
}

std::string component_table(const Model& model, const Mode& mode) {
  constexpr Index kBeyond = 3;  // enough to show what the retained components leave out
  const Pca& pca = mode.pca;
  Table rows{{"component", "singular value", "variance", "cumulative", "stability", "largest loadings"}};
  for (Index c = 0; c < std::min(pca.components() + kBeyond, pca.rank()); ++c) {
    const bool retained = c < pca.components();
    rows.push_back({std::to_string(c + 1), fmt::format("{:.4g}", pca.singular_values[c]),
                    percent(pca.explained(c + 1) - pca.explained(c)), percent(pca.explained(c + 1)),
                    retained ? fmt::format("{:.2f}", mode.stability[c]) : "",
                    retained ? largest_loadings(model, pca.directions.col(c)) : "not retained"});
  }
  return table(rows) +
         "\n  Stability shows how little a component changes when one block of rows is left out of the fit. "
         "It is "
         "the lowest cosine between the two versions, so 1 means no change.";
}

std::string limit_table(const Model& model, const Mode& mode) {
  const PcaStatistics closed = closed_form_limits(mode.pca, model.false_alarm_rate / 2);
  const auto number = [](double value) { return fmt::format("{:.5g}", value); };
  return table({{"limit", "calibrated", "closed form"},
                {"T²", number(mode.pca_statistics_limits.t2), number(closed.t2)},
                {"SPE", number(mode.pca_statistics_limits.spe), number(closed.spe)},
                {"score", "1", ""}}) +
         fmt::format(
             "\n  Alerts are raised on the score, not on T² or SPE. Condition number {:.4g}, at rank {}.",
             mode.pca.condition_number(), mode.pca.rank());
}

std::string period_table(const Model& model, const Mode& mode) {
  Table rows{{"held-out period", "rows", "false alarms"}};
  for (const HeldOutPeriod& period : mode.held_out) {
    rows.push_back({format_range(period.from, period.to, model.provenance.timed), std::to_string(period.rows),
                    percent(static_cast<double>(period.false_alarms), static_cast<double>(period.rows))});
  }
  return table(rows);
}

std::string provenance_table(const Model& model) {
  const Provenance& origin = model.provenance;
  Table rows{{"model hash", model.hash},
             {"data", fmt::format("{}, {}, {}", list_of(origin.sources), count_of(origin.rows_read, "row"),
                                  format_range(origin.from, origin.to, origin.timed))},
             {"data hash", origin.data_hash},
             {"settings", origin.settings.empty() ? "the defaults" : origin.settings},
             {"fitted by", "eigenwatch " + origin.version}};
  if (!origin.parent.empty()) rows.push_back({"made from", "model " + origin.parent});
  return table(rows);
}

std::string summarize_model(const Model& model, const std::string& name) {
  Lines lines{fmt::format("{}: {}model {} of {}, fitted on {}{}, with limits set for {:.3g}% false alarms.",
                          name, model.provisional ? "provisional " : "", short_hash(model.hash),
                          count_of(model.sensors.size(), "sensor"),
                          count_of(std::llround(model.rows()), "row"),
                          model.period > Duration::zero() ? " every " + format_duration(model.period) : "",
                          100 * model.false_alarm_rate)};
  if (const auto& running = model.running) {
    lines.push_back(fmt::format(
        "  The asset is monitored while {} {}{} {}{}.", model.sensors[running->sensor].name,
        running->above ? '>' : '<', running->inclusive ? "=" : "", running->threshold,
        running->settle > Duration::zero() ? ", after a settling time of " + format_duration(running->settle)
                                           : ""));
  }
  for (std::size_t m = 0; m < model.modes.size(); ++m) {
    const std::string heading =
        fmt::format("{}, {}: ", mode_name(model, m), count_of(std::llround(model.modes[m].pca.rows), "row"));
    lines.push_back("  " + (model.modes.size() > 1 ? heading : "") + mode_summary(model, model.modes[m]));
  }
  for (const std::string& note : notes_on(model)) lines.push_back("  - " + note);
  return fmt::format("{}", fmt::join(lines, "\n"));
}

}  // namespace

void write_model(const StoredModel& stored, const std::string& path) {
  write_file_atomically(path, stored.text);
  const std::string summary =
      summarize_model(*stored.model, path) + "\n\n" + capability_table(PreparedModel(stored.model));
  path == "-" ? say(summary) : print(summary);
}

std::string describe_model(const PreparedModel& prepared, const std::string& name) {
  const Model& model = *prepared.model;
  Lines parts{summarize_model(model, name)};
  for (std::size_t m = 0; m < model.modes.size(); ++m) {
    const Mode& mode = model.modes[m];
    if (model.modes.size() > 1) parts.push_back(mode_name(model, m));
    parts.insert(parts.end(),
                 {sensor_table(prepared, m), component_table(model, mode), limit_table(model, mode)});
    if (shows_false_alarms(model, mode)) parts.push_back(period_table(model, mode));
  }
  parts.push_back(provenance_table(model));
  return fmt::format("{}", fmt::join(parts, "\n\n"));
}

}  // namespace eigenwatch::cli
