#include "cli/replay_summary.h"

#include <fmt/format.h>

#include "cli/terminal.h"
#include "core/error.h"
#include "core/statistics.h"
#include "core/text.h"
#include "store/event_json.h"

namespace eigenwatch::cli {
namespace {

std::string percent_of(std::uint64_t part, std::uint64_t whole) {
  return percent(static_cast<double>(part), static_cast<double>(whole));
}

std::string against_labels(const Backtest& counts, bool timed) {
  std::vector<std::uint64_t> delays;
  std::vector<Duration> times;
  for (const Backtest::Episode& episode : counts.episodes) {
    if (!episode.delay) continue;
    delays.push_back(*episode.delay);
    times.push_back(episode.delay_time);
  }
  std::vector<std::vector<std::string>> rows{
      {"faults alerted", fmt::format("{} of {}", delays.size(), counts.episodes.size())},
      {"faulty samples detected", fmt::format("{} of {}", percent_of(counts.faulty_detected, counts.faulty),
                                              fmt::group_digits(counts.faulty))},
      {"false alarms", fmt::format("{} of {}", percent_of(counts.normal_anomalous, counts.normal),
                                   count_of(counts.normal, "normal sample"))},
      {"normal time under alert", percent_of(counts.normal_under_alert, counts.normal)},
      {"alerts raised in normal time", std::to_string(counts.raised_while_normal)}};
  if (!counts.named.empty())
    rows.insert(rows.begin() + 2,
                {"right sensor named",
                 fmt::format("{} of {}", std::ranges::count(counts.named, true), counts.named.size())});
  if (const auto early = std::ranges::count(counts.episodes, true, &Backtest::Episode::was_under_alert);
      early > 0)
    rows.push_back({"began under an earlier alert",
                    fmt::format("{}; only the alerts that a fault adds count as detecting it", early)});
  if (!delays.empty()) {
    rows.insert(rows.begin() + 1, {"median delay", count_of(median(delays), "sample") +
                                                       (timed ? ", " + format_duration(median(times)) : "")});
  }
  return "\nCompared with the known faults:\n" + table(rows);
}

}  // namespace

void ReplayedEvents::operator()(const Event& event) {
  constexpr std::size_t kEventsShown = 40;
  ++count_;
  if (file_ != nullptr)
    file_->write(to_text(numbered(to_json(event), count_, ++of_asset_[event.asset])) + '\n');
  if (count_ > kEventsShown) return;
  const std::string when = timed_ ? format_time(event.time) : fmt::format("row {}", row_number(event.time));
  const std::string severity = event.severity == Severity::kWarning || event.change == Change::kCleared
                                   ? ""
                                   : fmt::format(" [{}]", name_of(event.severity));
  lines_.push_back(fmt::format("{}  {}{:7}  {:7}  {}{}", when,
                               names_assets_ ? printable(event.asset) + "  " : "", name_of(event.change),
                               name_of(event.cause), printable(event.summary), severity));
}

std::vector<std::string> ReplayedEvents::lines() const {
  std::vector<std::string> lines = lines_;
  if (count_ > lines.size())
    lines.push_back(fmt::format("… and {}. Give --alerts FILE to get them all.",
                                count_of(count_ - lines.size(), "more event")));
  return lines;
}

std::string summarize_site(std::span<const ReplayRequest> requests, std::span<const ReplayResult> results) {
  std::vector<std::vector<std::string>> rows{
      {"asset", "samples", "anomalous", "under alert", "alerts", "still open"}};
  std::uint64_t alerts = 0;
  for (std::size_t i = 0; i < results.size(); ++i) {
    const Backtest& counts = results[i].backtest;
    rows.push_back({requests[i].asset, fmt::format("{}", fmt::group_digits(counts.samples)),
                    percent_of(counts.anomalous, counts.samples),
                    percent_of(counts.under_alert, counts.samples), std::to_string(counts.alerts()),
                    std::to_string(results[i].open_alerts)});
    alerts += counts.alerts();
  }
  return fmt::format("{}\n{} on {}.", table(rows), count_of(alerts, "alert"),
                     count_of(results.size(), "asset"));
}

std::string summarize_replay(const ReplayResult& result, bool timed) {
  const Backtest& counts = result.backtest;
  std::string text = fmt::format(
      "Scored {}: {} anomalous, {} under alert{}{}.\n", count_of(counts.samples, "sample"),
      percent_of(counts.anomalous, counts.samples), percent_of(counts.under_alert, counts.samples),
      counts.under_alarm < counts.under_alert
          ? fmt::format(" ({} without the advisories)", percent_of(counts.under_alarm, counts.samples))
          : "",
      counts.idle > 0 ? fmt::format(", {} stopped or between modes", percent_of(counts.idle, counts.samples))
                      : "");
  std::vector<std::string> causes;
  for (std::size_t cause = 0; cause < counts.raised.size(); ++cause) {
    if (counts.raised[cause] > 0)
      causes.push_back(fmt::format("{} {}", counts.raised[cause], kNames<Cause>[cause]));
  }
  text += counts.alerts() == 0
              ? "No alerts"
              : fmt::format("{} ({})", count_of(counts.alerts(), "alert"), fmt::join(causes, ", "));
  if (timed && counts.covered > Duration::zero()) {
    const double daily = static_cast<double>(counts.alerts()) * 86400 / to_seconds(counts.covered);
    text += fmt::format(" in {}: {} a day", format_duration(counts.covered),
                        format_reading(daily, daily < 100 ? daily / 100 : 1));
  }
  text += result.open_alerts > 0 ? fmt::format("; {} still open at the end.", result.open_alerts) : ".";
  return counts.faulty + counts.normal > 0 ? text + against_labels(counts, timed) : text;
}

std::string summarize_sensitivity(const Sensitivity& sensitivity, const Model& model) {
  if (sensitivity.stretches() == 0) {
    throw Error(
        "--sensitivity needs {} consecutive samples without an alert, and the history file has no such "
        "stretch",
        Sensitivity::kLeadIn + Sensitivity::kFaultLength);
  }
  const std::vector<std::optional<double>> biases = sensitivity.smallest_biases();
  std::vector<std::vector<std::string>> rows{{"sensor", "smallest bias", "in standard deviations"}};
  for (std::size_t i = 0; i < biases.size(); ++i) {
    const Sensor& sensor = model.sensors[i];
    const double unit = model.modes.front().relationships.unit[static_cast<Index>(i)];
    if (biases[i]) {
      rows.push_back({sensor.label(), fmt::format("{:.3g} {}", *biases[i], sensor.unit),
                      fmt::format("{:.2f}", *biases[i] / unit)});
    } else {
      rows.push_back({sensor.label(),
                      sensor.role == Role::kChecked ? "none up to 10 standard deviations" : "not checked",
                      ""});
    }
  }
  return fmt::format(
      "The smallest bias for which the sensor was named within {} samples, in at least three quarters of {} "
      "on this history:\n{}",
      Sensitivity::kFaultLength, count_of(sensitivity.stretches(), "trial"), table(rows));
}

}  // namespace eigenwatch::cli
