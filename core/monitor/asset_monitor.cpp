#include "core/monitor/asset_monitor.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/alert/data_alerts.h"
#include "core/alert/event_builder.h"
#include "core/error.h"
#include "core/monitor/alert_snapshot.h"
#include "core/tuning.h"

namespace eigenwatch {
namespace {

// The score of a sample that fails a data check, or that cannot be scored.
constexpr float kFailedScore = 10;

}  // namespace

AssetMonitor::AssetMonitor(std::string asset, std::shared_ptr<const PreparedModel> prepared)
    : prepared_(std::move(prepared)),
      modes_(prepared_->modes),
      data_(model()),
      history_(prepared_->size()),
      alerts_(std::move(asset), model()),
      faults_(*prepared_, data_, history_, alerts_) {}

bool AssetMonitor::has_readings() const { return !std::ranges::all_of(data_.clean(), is_missing); }

// Returns false in a mode that training did not see.
bool AssetMonitor::follow_mode_column(Time time) {
  const std::size_t column = *model().mode_sensor;
  Alert* unknown = alerts_.find<UnknownMode>();
  if (is_missing(data_.clean()[column]) || alerts_.is_withdrawn(column)) return unknown == nullptr;
  const std::optional<std::size_t> labelled = modes_.labelled(data_.clean()[column]);
  if (!labelled) {
    if (unknown == nullptr) alerts_.raise(UnknownMode{column}, Severity::kAdvisory, time, history_.end);
    return false;
  }
  if (unknown != nullptr) alerts_.clear(*unknown);
  if (unknown != nullptr || *labelled != modes_.current()) {
    modes_.switch_to(*labelled);
    restart();
  }
  return true;
}

bool AssetMonitor::is_changing_mode() {
  const std::size_t before = modes_.current();
  // Comparing the modes costs a score for each, so under an open process alert it is done on every fourth
  // sample.
  const bool is_due = !model().mode_sensor && faults_.last_score() > 1 &&
                      (history_.end % 4 == 0 || alerts_.find<AssetChange>() == nullptr);
  const bool is_heading = is_due && modes_.choose(data_.clean(), alerts_.unscored());
  const auto score_afresh = [&] {
    restart();
    faults_.score(false);
  };
  if (modes_.current() != before) score_afresh();
  if (!modes_.is_changing(faults_.last_score(), is_heading)) return false;
  score_afresh();
  return true;
}

Activity AssetMonitor::watch(Time time, bool follows) {
  const bool is_known_mode = !model().mode_sensor || follow_mode_column(time);
  faults_.score(follows);
  const bool is_changing = is_known_mode && prepared_->modes.size() > 1 && is_changing_mode();
  std::ranges::copy(data_.clean(), history_.push(time, follows).begin());

  if (!data_.unusual().empty() || !alerts_.all().empty()) {
    review_data(data_, history_, mode(), alerts_);
    faults_.follow_exclusions();
  }
  if (is_changing || !is_known_mode) {
    history_.opening = history_.now();
    return is_changing ? Activity::kChangingMode : Activity::kUnknownMode;
  }
  if (!model().is_raw_checks_only()) faults_.judge(time);
  if (!rebaselining_.empty()) measure_baselines();
  return Activity::kRunning;
}

void AssetMonitor::measure_baselines() {
  const Alert* asset = alerts_.find<AssetChange>();
  if (faults_.last_score() > 1 && (asset == nullptr || asset->severity > Severity::kAdvisory)) return;
  for (auto& [sensor, sum, count] : rebaselining_) {
    const double offset = data_.clean()[sensor] - faults_.scorer().estimate(sensor);
    if (is_missing(offset) || contains(maintained_, sensor)) continue;
    sum += offset;
    ++count;
  }
}

Assessment AssetMonitor::assess(Activity activity) const {
  Assessment result{.activity = activity, .mode = modes_.current()};
  float score = activity == Activity::kRunning ? faults_.last_score() : 0;
  if (activity != Activity::kStopped) {
    if (!std::isfinite(score) || (!data_.is_complete() && !has_readings())) score = kFailedScore;
    for (const Alert& alert : alerts_.all()) {
      const auto* fault = alert.as<SensorFault>();
      const bool is_gone =
          fault != nullptr &&
          (fault->calm > 0 || (alert.was_warning && history_.now() - alert.confirmed > tuning::kLapse));
      result.anomalous |=
          (alert.excludes() || (fault != nullptr && alert.is_active() && fault->is_scored)) && !is_gone;
      if (fault != nullptr && alert.is_active())
        score = std::max(score, faults_.scorer().evidence().against(fault->sensor));
      const auto* data = alert.as<DataFault>();
      if (data != nullptr &&
          std::ranges::any_of(data->sensors, [&](std::size_t i) { return data_.is_failing(i); }))
        score = std::max(score, kFailedScore);
    }
  }
  result.score = score;
  result.anomalous |= score > 1;
  result.alert = std::ranges::any_of(alerts_.all(), &Alert::is_open);
  return result;
}

Assessment AssetMonitor::step(const Sample& sample, Duration silence_limit, std::vector<Event>& events) {
  using Arrival = TimingAlerts::Arrival;
  if (last_time()) check_silence(elapsed(*last_time(), sample.time), silence_limit, events);
  const Arrival arrival = timing_.arrive(sample.time, model().period, history_.end, alerts_);
  data_.take(sample, mode(), history_);

  const bool was_stopped = is_stopped();
  Activity activity = Activity::kStopped;
  const std::optional<RunningCondition>& running = model().running;
  if (!running ||
      gate_.admits(*running, sample.time,
                   alerts_.is_withdrawn(running->sensor)
                       ? kNoValue
                       : running_reading(model().sensors[running->sensor], sample.values[running->sensor]))) {
    if (was_stopped || sample.restarts || arrival == Arrival::kAfterLongGap) restart();
    if (sample.restarts) faults_.restart_charts();
    activity = watch(sample.time, arrival == Arrival::kFollows);
    if (!alerts_.all().empty()) alerts_.expire(history_.now());
  } else {
    // Nothing is checked while the asset is stopped, but T² and SPE are still computed.
    data_.forget_all();
    faults_.score(true);
  }
  const Assessment result = assess(activity);
  score_ = result.score;
  if (alerts_.has_changes()) publish(sample.time, timing_.state().last_step, events);
  return result;
}

void AssetMonitor::check_silence(Duration quiet, Duration limit, std::vector<Event>& events) {
  if (quiet <= limit) return;
  if (const std::optional<Time> time = timing_.check_silence(quiet, limit, history_.end, alerts_))
    publish(*time, elapsed(last_time().value_or(*time), *time), events);
}

void AssetMonitor::publish(Time time, Duration interval, std::vector<Event>& events) {
  const EventContext context{prepared_->model, time, interval, score_};
  for (const Alert& alert : alerts_.all()) {
    if (alert.change && !alert.id.empty())
      events.push_back(make_event(observations(), alerts_, alert, context));
  }
  alerts_.finish_sample();
}

// Removes the sensors that are in maintenance or being rebaselined from their alerts.
void AssetMonitor::withdraw(std::string_view why) {
  SensorSet sensors = maintained_;
  for (const Rebaselining& one : rebaselining_) sensors = with(std::move(sensors), one.sensor);
  for (const std::size_t sensor : sensors) {
    for (Alert& alert : alerts_.all()) {
      auto* data = alert.as<DataFault>();
      if (!alert.is_on_instruments() || !alert.is_open() || !contains(alert.sensors(), sensor)) continue;
      if (alert.sensors().size() == 1) {
        alerts_.clear(alert, fmt::format("{} {}.", model().sensors[sensor].label(), why));
      } else {
        std::erase(data->sensors, sensor);
        alerts_.update(alert);
      }
    }
  }
  alerts_.set_withdrawn(std::move(sensors));
}

void AssetMonitor::begin_rebaseline(std::size_t sensor, std::vector<Event>& events) {
  if (std::ranges::count(rebaselining_, sensor, &Rebaselining::sensor) > 0) return;
  rebaselining_.push_back({sensor});
  withdraw("is being rebaselined");
  faults_.follow_exclusions();
  publish(last_time().value_or(Time()), {}, events);
}

void AssetMonitor::maintain(SensorSet sensors, std::vector<Event>& events) {
  for (const std::size_t sensor : std::exchange(maintained_, std::move(sensors))) {
    if (contains(maintained_, sensor)) continue;
    data_.forget(sensor);
    faults_.distrust(sensor);
  }
  withdraw("is out for maintenance");
  faults_.follow_exclusions();
  publish(last_time().value_or(Time()), {}, events);
}

void AssetMonitor::suspend(const std::string& reason, std::vector<Event>& events) {
  for (Alert& alert : alerts_.all()) alerts_.clear(alert, reason);
  publish(last_time().value_or(Time()), {}, events);
  data_.forget_all();
  timing_.restore({.last_time = last_time(), .is_silence_suppressed = timing_.state().is_silence_suppressed});
  faults_.drop_charts();
  restart();
}

void AssetMonitor::take_over(AssetMonitor& old, std::vector<Event>& events) {
  const Model& from = old.model();
  timing_ = old.timing_;
  gate_ = old.gate_;
  history_ = History(prepared_->size(), old.history_.end);
  alerts_.restore({.recent_ids = old.alerts_.state().recent_ids, .cleared = old.alerts_.state().cleared});
  SensorSet rebaselined;
  for (std::size_t sensor = 0; sensor < from.sensors.size(); ++sensor) {
    const std::optional<std::size_t> found = model().find_sensor(from.sensors[sensor].name);
    if (!found) continue;
    data_.take_over(*found, old.data_, sensor);
    if (model().sensors[*found].offset != from.sensors[sensor].offset) {
      rebaselined.push_back(*found);
    } else if (std::ranges::count(old.rebaselining_, sensor, &Rebaselining::sensor) > 0 &&
               model().sensors[*found].related()) {
      rebaselining_.push_back({*found});
    }
  }
  withdraw({});
  faults_.take_over(old.faults_, rebaselined);
  for (Alert& alert : old.alerts_.all()) {
    std::optional<Alert> carried = carried_over(snapshot_of(alert, from), model());
    if (auto* fault = carried ? carried->as<SensorFault>() : nullptr) fault->earlier_offset = 0;
    if (!carried || !restore_alert(std::move(*carried)))
      old.alerts_.clear(alert, "Its sensors are no longer watched.");
  }
  old.publish(last_time().value_or(Time()), {}, events);
}

void AssetMonitor::skip_to(SampleNumber next, Time last_time) {
  alerts_.restore({.recent_ids = alerts_.state().recent_ids, .cleared = alerts_.state().cleared});
  history_ = History(prepared_->size(), std::max(next, history_.end));
  TimingAlerts::State timing = timing_.state();
  timing.last_time = last_time;
  timing_.restore(timing);
  modes_.switch_to(modes_.current());  // it may be in another mode by now
  faults_.drop_charts();
  restart();
}

bool AssetMonitor::restore_alert(Alert alert) {
  const SensorSet sensors = alert.sensors();
  if (alert.is_on_instruments() &&
      std::ranges::any_of(sensors, [&](std::size_t i) { return alerts_.is_withdrawn(i); }))
    return false;
  if (alert.raised > history_.end) return false;
  if (alert.as<DataFault>() != nullptr && alert.is_active()) {
    for (const std::size_t sensor : sensors) data_.mark_faulty(sensor);
  }
  if (alert.as<SlowInput>() != nullptr) {
    TimingAlerts::State timing = timing_.state();
    timing.slow_steps = tuning::kSlowStepsToRaise;
    timing_.restore(timing);
  }
  if (alert.severity > Severity::kAdvisory)
    alert.confirmed = history_.end + tuning::kLapse;  // the windows must fill again
  alerts_.adopt(std::move(alert));
  faults_.follow_exclusions();
  return true;
}

MonitorState AssetMonitor::state() const {
  MonitorState saved{.timing = timing_.state(),
                     .gate = gate_,
                     .mode = modes_.state(),
                     .data = data_.state(),
                     .history = history_,
                     .alerts = alerts_.state(),
                     .rebaselining = rebaselining_};
  faults_.save(saved);
  return saved;
}

void AssetMonitor::restore(MonitorState saved) {
  const auto is_unknown = [&](const Rebaselining& one) { return one.sensor >= prepared_->size(); };
  if (!saved.history.fits(prepared_->size()) || std::ranges::any_of(saved.rebaselining, is_unknown))
    throw Error("the saved state belongs to another model");
  timing_.restore(saved.timing);
  gate_ = saved.gate;
  modes_.restore(std::move(saved.mode));
  restart();
  data_.restore(std::move(saved.data));
  history_ = std::move(saved.history);
  alerts_.restore(std::move(saved.alerts));
  rebaselining_ = std::move(saved.rebaselining);
  withdraw({});
  faults_.restore(saved);
}

}  // namespace eigenwatch
