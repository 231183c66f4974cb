#include "core/alert/alert_set.h"

#include <fmt/core.h>

#include <algorithm>

#include "core/error.h"
#include "core/tuning.h"

namespace eigenwatch {
namespace {

constexpr std::size_t kRecentIds = 64;

// Alert ids are hashed from these names, so they must never change.
std::string_view topic_of(const Alert& alert) {
  if (const auto* data = alert.as<DataFault>())
    return data->fault == Fault::kRange ? "impossible" : name_of(data->fault);
  if (const auto* asset = alert.as<AssetChange>()) return asset->is_regime ? "operating_point" : "process";
  constexpr std::array kTopics{"disagreement", "",        "",          "constant_moved",
                               "unknown_mode", "silence", "slow_input"};
  static_assert(kTopics.size() == std::variant_size_v<Finding>);
  return kTopics.at(alert.finding.index());
}

// `count` samples or `count` seconds, whichever is longer: what operators see as a recurrence depends on
// time.
SampleNumber at_least_seconds(int count, Duration period) {
  return std::max<SampleNumber>(count, samples_in(std::chrono::seconds(count), period));
}

SampleNumber linger_after(SampleNumber interval, SampleNumber linger, Duration period) {
  return std::clamp<SampleNumber>(tuning::kLingerFactor * std::max(interval, linger / tuning::kLingerFactor),
                                  tuning::kBriefLinger, at_least_seconds(tuning::kLongestLinger, period));
}

}  // namespace

// The key that a later alert must share with this one to count as its recurrence.
std::string AlertSet::subject_of(const Alert& alert) const {
  const SensorSet sensors = alert.as<AssetChange>() != nullptr ? SensorSet() : alert.sensors();
  return fmt::format("{} {}", alert.finding.index(),
                     sensors.empty() ? "" : model_->sensors[sensors.front()].name);
}

std::string AlertSet::new_id(const Alert& alert) {
  std::string subject(topic_of(alert));
  if (const SensorSet sensors = alert.sensors(); !sensors.empty())
    subject += " " + model_->sensors[sensors.front()].name;
  std::string id;
  const auto is_taken = [&] {
    return std::ranges::count(state_.recent_ids, id) > 0 ||
           std::ranges::count(state_.alerts, id, &Alert::id) > 0;
  };
  for (id = alert_id(asset_, alert.onset, subject); is_taken(); id = alert_id(asset_, alert.onset, subject))
    subject += '+';
  if (state_.recent_ids.size() >= kRecentIds) state_.recent_ids.erase(state_.recent_ids.begin());
  state_.recent_ids.push_back(id);
  return id;
}

Alert& AlertSet::raise(Finding finding, Severity severity, Time onset, SampleNumber now, Alert* existing) {
  Alert fresh{.finding = std::move(finding),
              .severity = severity,
              .was_warning = severity > Severity::kAdvisory,
              .onset = onset,
              .raised = now,
              .confirmed = now,
              .next_review = now + tuning::kFirstReview};
  if (existing == nullptr) {
    fresh.id = new_id(fresh);
    fresh.change = Change::kRaised;
    const auto earlier = std::ranges::find(state_.cleared, subject_of(fresh), &Cleared::subject);
    if (earlier != state_.cleared.end() &&
        now - earlier->recovered < at_least_seconds(tuning::kRecurrence, model_->period) + earlier->linger)
      fresh.linger = linger_after(now - earlier->recovered, earlier->linger, model_->period);
    existing = &state_.alerts.emplace_back(std::move(fresh));
    has_changes_ = true;
  } else {
    // No event is needed if the same fault returns before its recovery was published.
    const bool is_back = existing->recovered && subject_of(*existing) == subject_of(fresh);
    const bool needs_event = !is_back || now - *existing->recovered >= tuning::kBriefLinger ||
                             existing->severity != severity || existing->cause() != fresh.cause();
    fresh.id = existing->id;
    fresh.change = existing->change;
    fresh.linger = is_back ? linger_after(now - *existing->recovered, existing->linger, model_->period)
                           : existing->linger;
    if (is_back && existing->severity > Severity::kAdvisory) fresh.onset = existing->onset;
    *existing = std::move(fresh);
    if (needs_event) update(*existing);
  }
  refresh();
  return *existing;
}

void AlertSet::update(Alert& alert) {
  if (!alert.change) alert.change = Change::kUpdated;
  has_changes_ = true;
  refresh();
}

void AlertSet::set_severity(Alert& alert, Severity severity) {
  alert.was_warning |= severity > Severity::kAdvisory;
  if (std::exchange(alert.severity, severity) != severity) update(alert);
}

void AlertSet::recover(Alert& alert, SampleNumber now) {
  alert.recovered = now;
  refresh();
}

void AlertSet::expire(SampleNumber now) {
  for (Alert& alert : state_.alerts) {
    if (!alert.recovered || !alert.is_open()) continue;
    const SampleNumber waited = now - *alert.recovered;
    if (waited >= alert.linger) {
      const std::string subject = subject_of(alert);
      std::erase_if(state_.cleared, [&](const Cleared& one) { return one.subject == subject; });
      state_.cleared.push_back({subject, *alert.recovered, alert.linger});
      clear(alert);
    } else if (waited >= tuning::kBriefLinger) {
      if (waited == tuning::kBriefLinger) update(alert);
      set_severity(alert, Severity::kAdvisory);
    }
  }
}

void AlertSet::clear(Alert& alert, std::string reason) {
  // An alert raised on this same sample was never published, so it gets no event.
  if (alert.change == Change::kRaised) alert.id.clear();
  alert.change = Change::kCleared;
  alert.reason = std::move(reason);
  has_changes_ = true;
  refresh();
}

void AlertSet::supersede(Alert& old, Alert& fresh) {
  if (fresh.change != Change::kRaised || old.change == Change::kRaised)
    return clear(old, fmt::format("Not recovered, but now part of the {} alert {}.", name_of(fresh.cause()),
                                  fresh.id));
  fresh.id = std::exchange(old.id, {});
  fresh.change = Change::kUpdated;
  clear(old);
}

void AlertSet::set_withdrawn(SensorSet sensors) {
  withdrawn_ = std::move(sensors);
  refresh();
}

void AlertSet::refresh() {
  const auto add = [&](SensorSet& set, const SensorSet& sensors) {
    for (const std::size_t sensor : sensors) {
      if (model_->sensors[sensor].related() && !contains(set, sensor)) set.push_back(sensor);
    }
  };
  ++revision_;
  faulty_.clear();
  for (const Alert& alert : state_.alerts) {
    if (alert.excludes()) add(faulty_, alert.sensors());
  }
  add(faulty_, withdrawn_);
  unscored_ = faulty_;
  for (const Alert& alert : state_.alerts) {
    const auto* fault = alert.as<SensorFault>();
    if (fault != nullptr && fault->is_scored && alert.is_active()) add(unscored_, {fault->sensor});
  }
}

void AlertSet::finish_sample() {
  state_.alerts.remove_if([](const Alert& alert) { return !alert.is_open(); });
  for (Alert& alert : state_.alerts) alert.change.reset();
  has_changes_ = false;
}

void AlertSet::adopt(Alert alert) {
  state_.alerts.push_back(std::move(alert));
  refresh();
}

void AlertSet::restore(State saved) {
  for (const Alert& alert : saved.alerts) {
    SensorSet named = alert.sensors();
    if (const auto* fault = alert.as<SensorFault>())
      named.insert(named.end(), fault->lookalikes.begin(), fault->lookalikes.end());
    if (!named.empty() && std::ranges::max(named) >= model_->sensors.size())
      throw Error("the saved alerts belong to another model");
  }
  state_ = std::move(saved);
  refresh();
}

Alert* process_warning(AlertSet& alerts) {
  Alert* alert = alerts.find<AssetChange>();
  return alert != nullptr && alert->is_active() && alert->severity > Severity::kAdvisory ? alert : nullptr;
}

}  // namespace eigenwatch
