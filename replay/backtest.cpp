#include "replay/backtest.h"

#include <algorithm>
#include <numeric>

namespace eigenwatch {

void OpenAlerts::note(const std::vector<Event>& events) {
  for (const Event& event : events) {
    const bool is_on_sensor =
        !event.suspects.empty() && (event.cause == Cause::kSensor || event.cause == Cause::kData);
    // An alert that a constant has moved is not a detection: the constant may be the label column itself.
    const std::optional<std::size_t> first =
        event.suspects.empty() ? std::nullopt : event.model->find_sensor(event.suspects.front().sensor);
    const bool is_notice = first && !is_on_sensor && event.model->sensors[*first].role == Role::kConstant;
    if (event.change == Change::kCleared || is_notice) {
      by_id_.erase(event.id);
    } else {
      by_id_[event.id] = {is_on_sensor ? event.suspects.front().sensor : "", event.severity};
    }
  }
}

void OpenAlerts::keep_only(const OpenAlerts& now) {
  std::erase_if(by_id_, [&](const auto& entry) { return !now.by_id_.contains(entry.first); });
}

bool OpenAlerts::cover(const OpenAlert& open_alert) const {
  return std::ranges::any_of(by_id_, [&](const auto& entry) {
    return entry.second.sensor == open_alert.sensor && entry.second.severity >= open_alert.severity;
  });
}

bool OpenAlerts::has_alarm() const {
  return std::ranges::any_of(by_id_,
                             [](const auto& entry) { return entry.second.severity > Severity::kAdvisory; });
}

void Backtest::check_named(std::size_t fault, const std::string& sensor, const Control& control) {
  for (const auto& [id, open_alert] : open_alerts_.by_id()) {
    if (open_alert.sensor == sensor && !control.open_alerts.cover(open_alert)) named[fault] = true;
  }
}

// Returns whether an alert that the fault caused is open. Even a harmless change to the readings moves other
// alerts by a few samples, so an alert does not count if the baseline has it too, or raises it soon after.
bool Backtest::credit(const OpenAlerts& baseline, Time time, Episode& episode) {
  constexpr std::uint64_t kSoon = 100;
  bool has_caused = false;
  for (const auto& [id, open_alert] : open_alerts_.by_id()) {
    Detection& detection = detections_
                               .try_emplace({id, open_alert.sensor, open_alert.severity},
                                            Detection{episode.samples, elapsed(episode.from, time), true})
                               .first->second;
    const bool is_shared = baseline.cover(open_alert);
    if (is_shared && episode.samples - detection.delay < kSoon) detection.is_caused = false;
    has_caused |= detection.is_caused && !is_shared;
  }
  episode.delay.reset();
  for (const auto& [open_alert, detection] : detections_) {
    if (detection.is_caused && (!episode.delay || detection.delay < *episode.delay))
      std::tie(episode.delay, episode.delay_time) = std::tie(detection.delay, detection.delay_time);
  }
  return has_caused;
}

void Backtest::add(Time time, Duration period, const Assessment& assessment, const std::vector<Event>& events,
                   double label, const Control* control) {
  ++samples;
  anomalous += assessment.anomalous ? 1 : 0;
  under_alert += assessment.alert ? 1 : 0;
  idle += assessment.activity == Activity::kRunning ? 0 : 1;
  const Duration step = elapsed(last_time_.value_or(time), time);
  covered += std::clamp<Duration>(step, {}, period > Duration::zero() ? 10 * period : std::chrono::days(1));
  last_time_ = time;
  for (const Event& event : events) {
    if (event.change != Change::kRaised) continue;
    ++raised[static_cast<std::size_t>(event.cause)];
    raised_while_normal += label == 0 ? 1 : 0;
  }

  const bool begins = !is_missing(label) && label != 0 && !in_episode_;
  if (begins) before_ = open_alerts_;
  if (!events.empty()) open_alerts_.note(events);
  under_alarm += assessment.alert && open_alerts_.has_alarm() ? 1 : 0;
  if (is_missing(label)) return;
  if (label == 0) {
    was_anomalous_ = assessment.anomalous;
    in_episode_ = false;
    ++normal;
    normal_anomalous += assessment.anomalous ? 1 : 0;
    normal_under_alert += assessment.alert ? 1 : 0;
    return;
  }
  ++faulty;
  in_episode_ = true;
  if (begins) {
    episodes.push_back({.from = time, .was_under_alert = !before_.empty()});
    detections_.clear();
  }
  Episode& episode = episodes.back();
  before_.keep_only(open_alerts_);
  const bool has_caused =
      !open_alerts_.empty() && credit(control != nullptr ? control->open_alerts : before_, time, episode);
  const bool is_anomalous_anyway =
      control != nullptr ? control->anomalous : was_anomalous_ && !before_.empty();
  faulty_detected += assessment.anomalous && (has_caused || !is_anomalous_anyway) ? 1 : 0;
  episode.to = time;
  ++episode.samples;
}

std::uint64_t Backtest::alerts() const {
  return std::accumulate(raised.begin(), raised.end(), std::uint64_t{0});
}

}  // namespace eigenwatch
