#include "replay/report.h"

#include <numeric>

#include "core/text.h"
#include "core/version.h"
#include "store/event_json.h"
#include "store/model_description.h"
#include "web/pages.h"
#include "web/trend_json.h"

namespace eigenwatch {
namespace {

constexpr std::size_t kLargestPage = 9'500'000;
constexpr std::size_t kTimelinePoints = 2048;
constexpr std::size_t kSensorsDrawn = 60;
constexpr std::size_t kAlertsListed = 2000;
constexpr std::size_t kEpisodesDrawn = 5000;
constexpr std::size_t kDaysDrawn = 4000;

// The first alerts get their whole trend, and later ones a thinner one.
constexpr std::size_t kFullOnsets = 100;
constexpr std::size_t kThinOnsetStride = 6;

// ISA-18.2's measures: a flood is more than ten alarms in ten minutes, and a stale one stands for a day.
using FloodWindow = std::chrono::duration<std::int64_t, std::ratio<600>>;
constexpr std::uint64_t kFlood = 10;
constexpr std::chrono::hours kStale(24);

Json labels_of(const Backtest& backtest) {
  if (backtest.faulty + backtest.normal == 0) return {};
  Json episodes = Json::array();
  std::size_t alerted = 0;
  for (const Backtest::Episode& episode : backtest.episodes) {
    alerted += episode.delay ? 1 : 0;
    if (episodes.size() < kEpisodesDrawn)
      episodes.push_back({{"from", format_time(episode.from)}, {"to", format_time(episode.to)}});
  }
  return {{"episodes", std::move(episodes)},
          {"faults", backtest.episodes.size()},
          {"alerted", alerted},
          {"injected", backtest.named.size()},
          {"named", std::ranges::count(backtest.named, true)},
          {"faulty", backtest.faulty},
          {"detected", backtest.faulty_detected},
          {"normal", backtest.normal},
          {"false_alarms", backtest.normal_anomalous}};
}

}  // namespace

ReplayReport::ReplayReport(std::string asset, std::shared_ptr<const PreparedModel> model, bool timed)
    : asset_(std::move(asset)),
      model_(std::move(model)),
      timed_(timed),
      trend_(model_->size(), kTimelinePoints, SIZE_MAX),
      sensors_(model_->size()) {}

void ReplayReport::close(const Open& alert, Time end) {
  stale_ += elapsed(alert.raised, end) > kStale ? 1 : 0;
  if (alert.suspect) ++sensors_[*alert.suspect].alerts;
}

void ReplayReport::note(const Event& event) {
  Open& alert = open_[event.id];
  if (event.change == Change::kRaised) {
    alert.raised = event.time;
    ++raised_by_day_[std::chrono::floor<std::chrono::days>(event.time)];
    const Time window = std::chrono::floor<FloodWindow>(event.time);
    raised_in_window_ = std::exchange(window_start_, window) == window ? raised_in_window_ + 1 : 1;
    floods_ += raised_in_window_ == kFlood + 1 ? 1 : 0;
    if (alert_records_.size() < kAlertsListed) alert.listed = alert_records_.size();
    if (alert.listed) alert_records_.emplace_back();
  }
  if (alert.listed) {
    alert_records_[*alert.listed].add(to_published(event));
    onsets_.note(event);
  }
  if (event.change == Change::kCleared) return close(open_.extract(event.id).mapped(), event.time);
  const bool names_sensor =
      !event.suspects.empty() && (event.cause == Cause::kSensor || event.cause == Cause::kData);
  alert.suspect = names_sensor ? model_->model->find_sensor(event.suspects.front().sensor) : std::nullopt;
}

void ReplayReport::take_onset(const AlertTrendScheduler::Subject& subject) {
  const SampleSeries series =
      trend_.leading_to(subject.onset).thinned(onset_trends_.size() < kFullOnsets ? 1 : kThinOnsetStride);
  // As text, which takes a fraction of the memory.
  onset_trends_.emplace_back(subject.id, to_text(onset_json(*model_, series, subject)));
}

void ReplayReport::observe(const Sample& sample, const Assessment& assessment, Monitor& monitor) {
  first_ = std::min(first_.value_or(sample.time), sample.time);
  last_ = std::max(last_, sample.time);
  trend_.add(sample, assessment, monitor.excluded());
  for (const std::size_t sensor : monitor.missing()) ++sensors_[sensor].missing;
  for (const std::size_t sensor : monitor.excluded()) ++sensors_[sensor].excluded;
  for (const Event& event : monitor.events()) note(event);
  onsets_.pass([&](const AlertTrendScheduler::Subject& subject) { take_onset(subject); });
}

Json ReplayReport::sensor_health(std::uint64_t samples) const {
  const auto share = [&](std::uint64_t count) {
    return static_cast<double>(count) / static_cast<double>(std::max<std::uint64_t>(samples, 1));
  };
  Json health = Json::array();
  for (const SensorRecord& sensor : sensors_)
    health.push_back(
        {{"alerts", sensor.alerts}, {"faulty", share(sensor.excluded)}, {"missing", share(sensor.missing)}});
  return health;
}

Json ReplayReport::alert_load(const Backtest& backtest) const {
  if (!timed_) return {};
  Json days = Json::array();
  std::uint64_t busiest = 0;
  for (const auto& [day, count] : raised_by_day_) {
    busiest = std::max(busiest, count);
    if (days.size() < kDaysDrawn) days.push_back({format_time(day), count});
  }
  return {{"days", std::move(days)},
          {"covered_days", to_seconds(backtest.covered) / 86400},
          {"busiest", busiest},
          {"floods", floods_},
          {"stale", stale_}};
}

std::string ReplayReport::page(const Backtest& backtest, const std::vector<std::string>& read_notes) {
  onsets_.pass([&](const AlertTrendScheduler::Subject& subject) { take_onset(subject); }, true);
  for (const auto& [id, alert] : std::exchange(open_, {})) close(alert, last_);
  SensorSet drawn(sensors_.size());
  std::iota(drawn.begin(), drawn.end(), 0);
  std::ranges::stable_sort(drawn, std::greater(), [&](std::size_t i) {
    return std::pair(sensors_[i].excluded, sensors_[i].missing);
  });
  drawn.resize(std::min(drawn.size(), kSensorsDrawn));

  Json alerts = Json::array();
  for (const AlertRecord& record : alert_records_) alerts.push_back(to_json(record));
  Json data{{"asset", asset_},
            {"version", kVersion},
            {"timed", timed_},
            {"from", format_time(first_.value_or(last_))},
            {"to", format_time(last_)},
            {"read_notes", read_notes},
            {"samples", backtest.samples},
            {"anomalous", backtest.anomalous},
            {"idle", backtest.idle},
            {"under_alert", backtest.under_alert},
            {"raised", backtest.alerts()},
            {"labels", labels_of(backtest)},
            {"load", alert_load(backtest)},
            {"health", sensor_health(backtest.samples)},
            {"model", model_summary(*model_)},
            {"stride", trend_.stride()},
            {"trend", trend_json(*model_, trend_.overview(), drawn)},
            {"alerts", std::move(alerts)},
            {"onsets", std::move(onset_trends_)}};
  // The page says what it lacks: first the later alerts' trends go, then those alerts, then sensors' charts.
  for (;;) {
    std::string page = report_page(data);
    if (page.size() <= kLargestPage) return page;
    if (auto& onsets = data["onsets"].get_ref<Json::object_t&>(); onsets.size() > kFullOnsets) {
      onsets.resize(onsets.size() * 2 / 3);
      continue;
    }
    auto& list = (data["alerts"].size() > kFullOnsets ? data["alerts"] : data["trend"]["sensors"])
                     .get_ref<Json::array_t&>();
    if (list.empty()) return page;
    list.resize(list.size() * 2 / 3);
  }
}

}  // namespace eigenwatch
