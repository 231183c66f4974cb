#include "core/monitor/asset_monitor.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/alert/data_alerts.h"
#include "core/alert/event_builder.h"
#include "core/alert/sensor_alerts.h"
#include "core/diagnose/rescoring.h"
#include "core/error.h"
#include "core/monitor/recollection.h"
#include "core/tuning.h"

namespace eigenwatch {
namespace {

// The score of a sample that fails a data check, or that cannot be scored.
constexpr float kFailedScore = 10;

// Missing readings are not among these: the charts get estimates in their place.
SensorSet troubled_sensors(const AlertSet& alerts, std::size_t sensors) {
  SensorSet result;
  for (const Alert& alert : alerts.all()) {
    const auto* data = alert.as<DataFault>();
    const auto* fault = alert.as<SensorFault>();
    // A faint advisory comes and goes as a drift begins, and the slow charts must go on following that.
    const bool is_trouble = fault != nullptr ? alert.was_warning || fault->is_sharp
                                             : data != nullptr && data->fault == Fault::kStuck;
    if (!alert.is_active() || !is_trouble) continue;
    for (const std::size_t sensor : alert.sensors()) result.push_back(sensor);
  }
  for (std::size_t sensor = 0; sensor < sensors; ++sensor) {
    if (alerts.is_withdrawn(sensor)) result.push_back(sensor);
  }
  return result;
}

}  // namespace

AssetMonitor::AssetMonitor(std::string asset, std::shared_ptr<const PreparedModel> prepared)
    : prepared_(std::move(prepared)),
      modes_(prepared_->modes),
      data_(model()),
      history_(prepared_->size()),
      scorer_(mode()),
      noise_(mode()),
      jumps_(mode()),
      banks_(prepared_->modes.size()),
      alerts_(std::move(asset), model()) {}

ChartBank& AssetMonitor::charts() {
  std::unique_ptr<ChartBank>& bank = banks_[modes_.current()];
  if (!bank) bank = std::make_unique<ChartBank>(mode());
  return *bank;
}

Observations AssetMonitor::observations() {
  return {history_, data_, scorer_, noise_, charts(), alerts_.faulty(), alerts_.unscored()};
}

bool AssetMonitor::has_readings() const { return !std::ranges::all_of(data_.clean(), is_missing); }

// Starts the sample score afresh in the current mode. The charts see to their own gaps.
void AssetMonitor::restart() {
  history_.opening = history_.end;
  scorer_ = SampleScorer(mode());
  noise_ = NoiseChart(mode());
  jumps_ = JumpChart(mode());
  relations_.forget();
  asset_.reset();
}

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
  // Weighing every mode costs a score each, so under a standing alert on the asset it is done now and then.
  const bool is_due =
      !model().mode_sensor && score_ > 1 && (history_.end % 4 == 0 || alerts_.find<AssetChange>() == nullptr);
  const bool is_heading = is_due && modes_.choose(data_.clean(), alerts_.unscored());
  if (modes_.current() != before) {
    restart();
    score_ = scorer_.step(data_.clean(), alerts_.unscored());
  }
  if (!modes_.is_changing(score_, is_heading)) return false;
  restart();
  scorer_.step(data_.clean(), alerts_.unscored());
  return true;
}

Activity AssetMonitor::watch(Time time, bool follows) {
  const bool is_known_mode = !model().mode_sensor || follow_mode_column(time);
  if (!follows) scorer_.interrupt();
  score_ = scorer_.step(data_.clean(), alerts_.unscored());
  const bool is_changing = is_known_mode && banks_.size() > 1 && is_changing_mode();
  std::ranges::copy(data_.clean(), history_.push(time, follows).begin());

  if (!data_.unusual().empty() || !alerts_.all().empty()) {
    review_data(data_, history_, mode(), alerts_);
    follow_exclusions();
  }
  if (is_changing || !is_known_mode) {
    history_.opening = history_.now();
    score_ = 0;
    return is_changing ? Activity::kChangingMode : Activity::kUnknownMode;
  }
  if (!model().is_bare()) judge(time);
  if (!rebaselining_.empty()) measure_baselines();
  return Activity::kRunning;
}

void AssetMonitor::judge(Time time) {
  const SampleNumber now = history_.now();
  const bool has_alerts = !alerts_.all().empty();
  const bool is_process_off = has_alerts && process_warning(alerts_) != nullptr;
  ChartBank& bank = charts();
  for (const std::size_t sensor : data_.unusual()) {
    if (data_.record(sensor).missing > 1) bank.distrust(sensor, now + 1, data_.record(sensor).missing);
  }
  const bool is_vigilant = score_ > 1;
  const auto evaluated =
      bank.add({time, now, scorer_.standardized(), data_.is_complete(),
                score_ > 1 ? scorer_.jumped() : std::nullopt, is_vigilant, !is_process_off},
               alerts_.faulty());
  const bool has_noise_scores = noise_.add(scorer_, alerts_.unscored());
  if (const auto jump = jumps_.add(scorer_, noise_, alerts_.unscored(), now)) judge_jump(*jump);
  for (OffsetChart* chart : evaluated) {
    if (has_alerts || chart->peak() >= tuning::kSetAsideScore) judge_chart(*chart);
  }
  if (has_noise_scores) act_on(diagnose_noise(observations()), nullptr);

  const bool is_due = now % RelationsChart::kStride == 0;
  if (is_due || !asset_.is_idle()) relations_.add(scorer_, alerts_.unscored());
  if (is_due) relations_.learn(bank, is_process_off);
  if (has_alerts || score_ > 1 || !asset_.is_idle() || !data_.unusual().empty()) {
    const Alert* warning = process_warning(alerts_);
    const SampleNumber upset = warning != nullptr ? warning->raised : now;
    for (const SensorFault& fault :
         asset_.review(observations(), score_, relations_.misfit(mode()), !jumps_.state().empty(), alerts_)) {
      report(fault, is_process_off ? Severity::kWarning : Severity::kAdvisory);
      // What the process left behind is the same trouble.
      Alert* asset = alerts_.find<AssetChange>();
      if (is_process_off && asset != nullptr && contains(asset->as<AssetChange>()->involved, fault.sensor) &&
          !fault.is_sharp)
        alerts_.supersede(*asset, *alerts_.find<SensorFault>(fault.sensor));
    }
    // The windows still hold the upset, and its end would pass for a new one.
    if (is_process_off && !std::ranges::any_of(alerts_.all(), [](const Alert& alert) {
          return alert.as<AssetChange>() != nullptr && alert.is_active();
        })) {
      bank.restart();
      history_.opening = std::max(history_.opening, history_.end - tuning::kSuccessor);
      drop_baselines_since(upset, alerts_);
    }
    follow_exclusions();
  }
}

void AssetMonitor::judge_chart(OffsetChart& chart) {
  const Observations seen = observations();
  follow_sensors(seen, chart, alerts_);
  follow_exclusions();
  act_on(diagnose(seen, chart), &chart);
}

void AssetMonitor::judge_jump(const JumpChart::Jump& jump) {
  const Diagnosis diagnosis = diagnose_jump(observations(), jump);
  if (diagnosis.faults.empty()) return;
  if (!follow_step(observations(), diagnosis.faults.front(), alerts_)) return act_on(diagnosis, nullptr);
  follow_exclusions();
}

void AssetMonitor::act_on(const Diagnosis& diagnosis, OffsetChart* chart) {
  if (diagnosis.faults.empty() && diagnosis.moving.empty()) return;
  if (diagnosis.verdict == Diagnosis::Verdict::kReturned)
    return charts().distrust(diagnosis.faults.front().sensor, history_.end);
  if (!absorb(observations(), chart, diagnosis, relations_.misfit(mode()), alerts_)) {
    for (const SensorFault& fault : diagnosis.faults) {
      const bool is_faint =
          !is_offset(fault.fault) && fault.fault != Fault::kStuck && noise_.score(fault.sensor) < 1;
      report(fault, is_faint ? Severity::kAdvisory : Severity::kWarning);
    }
  }
  follow_exclusions();
}

void AssetMonitor::report(SensorFault fault, Severity severity) {
  if (fault.fault == Fault::kStuck)
    return report_data_fault(data_, history_, alerts_, fault.fault, fault.sensor, fault.onset);
  accuse(observations(), std::move(fault), severity, alerts_);
}

// Evidence that was gathered with a faulty sensor says nothing about the others, nor about it once it is
// mended.
void AssetMonitor::follow_exclusions() {
  if (alerts_.revision() == revision_) return;
  revision_ = alerts_.revision();
  const SensorSet troubled = std::exchange(troubled_, troubled_sensors(alerts_, prepared_->size()));
  for (const std::size_t sensor : troubled) {
    if (contains(troubled_, sensor) || process_warning(alerts_) != nullptr) continue;
    history_.blank(sensor, history_.end - tuning::kGoodToClear);
    noise_.forget(sensor);
    for (const auto& bank : banks_) {
      if (bank) bank->distrust(sensor, history_.end - tuning::kGoodToClear);
    }
  }
  const SensorSet before = std::exchange(unscored_, alerts_.unscored());
  for (const std::size_t sensor : before) {
    if (!contains(unscored_, sensor)) scorer_.forget(sensor);
  }
  const auto added =
      std::ranges::find_if(unscored_, [&](std::size_t sensor) { return !contains(before, sensor); });
  if (added == unscored_.end() || history_.begin() == history_.end) return;

  Rescoring rescoring(mode(), history_, unscored_);
  Alert* asset = alerts_.find<AssetChange>();
  Alert* fresh = alerts_.find<DataFault>(*added);
  if (fresh == nullptr || !fresh->is_active()) fresh = alerts_.find<SensorFault>(*added);
  if (asset != nullptr && asset->is_active() && fresh != nullptr && fresh->change && score_ > 1 &&
      (contains(asset->sensors(), *added) || asset->onset >= fresh->onset) &&
      without(asset->as<AssetChange>()->involved, *added).empty() &&
      rescoring.is_quiet_since(std::max(asset->raised, history_.end - History::kDepth / 4)))
    alerts_.supersede(*asset, *fresh);
  scorer_ = rescoring.take_scorer();
  score_ = rescoring.last_score();
  relations_.forget();
  asset_.reset();
}

void AssetMonitor::measure_baselines() {
  const Alert* asset = alerts_.find<AssetChange>();
  if (score_ > 1 && (asset == nullptr || asset->severity > Severity::kAdvisory)) return;
  for (auto& [sensor, sum, count] : rebaselining_) {
    const double offset = data_.clean()[sensor] - scorer_.estimate(sensor);
    if (is_missing(offset) || contains(maintained_, sensor)) continue;
    sum += offset;
    ++count;
  }
}

Assessment AssetMonitor::assess(Activity activity) {
  Assessment result{.activity = activity, .mode = modes_.current()};
  if (activity != Activity::kStopped) {
    if (!std::isfinite(score_) || (!data_.is_complete() && !has_readings())) score_ = kFailedScore;
    for (const Alert& alert : alerts_.all()) {
      const auto* fault = alert.as<SensorFault>();
      const bool is_gone =
          fault != nullptr &&
          (fault->calm > 0 || (alert.was_warning && history_.now() - alert.confirmed > tuning::kLapse));
      result.anomalous |=
          (alert.excludes() || (fault != nullptr && alert.is_active() && fault->is_scored)) && !is_gone;
      if (fault != nullptr && alert.is_active())
        score_ = std::max(score_, scorer_.evidence().against(fault->sensor));
      const auto* data = alert.as<DataFault>();
      if (data != nullptr &&
          std::ranges::any_of(data->sensors, [&](std::size_t i) { return data_.is_failing(i); }))
        score_ = std::max(score_, kFailedScore);
    }
  }
  result.score = score_;
  result.anomalous |= score_ > 1;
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
    if (sample.restarts) charts().restart();
    activity = watch(sample.time, arrival == Arrival::kFollows);
    if (!alerts_.all().empty()) alerts_.expire(history_.now());
  } else {
    // Nothing is judged in a stop, but T² and SPE still describe the sample.
    data_.forget_all();
    scorer_.step(data_.clean(), alerts_.unscored());
    score_ = 0;
  }
  const Assessment result = assess(activity);
  if (alerts_.has_changes()) publish(sample.time, timing_.state().last_step, events);
  return result;
}

void AssetMonitor::check_silence(Duration quiet, Duration limit, std::vector<Event>& events) {
  if (quiet <= limit) return;
  if (const std::optional<Time> time = timing_.check_silence(quiet, limit, history_.end, alerts_))
    publish(*time, elapsed(last_time().value_or(*time), *time), events);
}

void AssetMonitor::publish(Time time, Duration interval, std::vector<Event>& events) {
  const Occasion occasion{prepared_->model, time, interval, score_};
  for (const Alert& alert : alerts_.all()) {
    if (alert.change && !alert.id.empty())
      events.push_back(make_event(observations(), alerts_, alert, occasion));
  }
  alerts_.finish_sample();
}

// Takes the sensors that are out of service off their alerts.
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
  follow_exclusions();
  publish(last_time().value_or(Time()), {}, events);
}

void AssetMonitor::maintain(SensorSet sensors, std::vector<Event>& events) {
  // What a sensor read while it was out is no evidence, against it or its neighbours.
  for (const std::size_t sensor : std::exchange(maintained_, std::move(sensors))) {
    if (contains(maintained_, sensor)) continue;
    data_.forget(sensor);
    history_.blank(sensor, history_.end);
    charts().distrust(sensor, history_.end);
    scorer_.interrupt();
  }
  withdraw("is out for maintenance");
  follow_exclusions();
  publish(last_time().value_or(Time()), {}, events);
}

void AssetMonitor::stand_down(const std::string& reason, std::vector<Event>& events) {
  for (Alert& alert : alerts_.all()) alerts_.clear(alert, reason);
  publish(last_time().value_or(Time()), {}, events);
  data_.forget_all();
  timing_.restore({.last_time = last_time(), .is_gap_excused = timing_.state().is_gap_excused});
  for (auto& bank : banks_) bank.reset();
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

  // An updated model keeps its units. The charts then keep their windows, or frequent updates would blind the
  // slow ones.
  for (std::size_t m = 0; m < std::min(banks_.size(), old.banks_.size()); ++m) {
    const Views& views = prepared_->modes[m]->views;
    const Views& before = old.prepared_->modes[m]->views;
    if (!old.banks_[m] || from.sensor_names() != model().sensor_names() || views.unit != before.unit)
      continue;
    banks_[m] = std::make_unique<ChartBank>(*prepared_->modes[m]);
    banks_[m]->take_over(*old.banks_[m], to_floats((before.mean - views.mean).cwiseProduct(views.gain), 0));
    for (const std::size_t sensor : rebaselined) banks_[m]->distrust(sensor, history_.end);
  }
  for (Alert& alert : old.alerts_.all()) {
    std::optional<Alert> carried = carried_over(recollect(alert, from), model());
    if (auto* fault = carried ? carried->as<SensorFault>() : nullptr) fault->earlier_offset = 0;
    if (!carried || !recall(std::move(*carried)))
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
  for (auto& bank : banks_) bank.reset();
  restart();
}

bool AssetMonitor::recall(Alert alert) {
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
  follow_exclusions();
  return true;
}

MonitorState AssetMonitor::state() const {
  MonitorState saved{timing_.state(), gate_,           modes_.state(), data_.state(),      history_,
                     scorer_.state(), noise_.state(),  jumps_.state(), relations_.state(), {},
                     asset_.state(),  alerts_.state(), rebaselining_};
  for (const auto& bank : banks_) saved.charts.push_back(bank ? std::optional(bank->state()) : std::nullopt);
  return saved;
}

void AssetMonitor::restore(MonitorState saved) {
  const auto is_unknown = [&](const Rebaselining& one) { return one.sensor >= prepared_->size(); };
  if (!saved.history.fits(prepared_->size()) || saved.charts.size() > banks_.size() ||
      std::ranges::any_of(saved.rebaselining, is_unknown))
    throw Error("the saved state belongs to another model");
  timing_.restore(saved.timing);
  gate_ = saved.gate;
  modes_.restore(std::move(saved.mode));
  restart();
  data_.restore(std::move(saved.data));
  history_ = std::move(saved.history);
  scorer_.restore(std::move(saved.scores));
  if (saved.noise) noise_.restore(std::move(*saved.noise));
  jumps_.restore(saved.jumps);
  relations_.restore(saved.relations);
  for (std::size_t m = 0; m < saved.charts.size(); ++m) {
    if (saved.charts[m])
      (banks_[m] = std::make_unique<ChartBank>(*prepared_->modes[m]))->restore(std::move(*saved.charts[m]));
  }
  asset_.restore(saved.asset);
  alerts_.restore(std::move(saved.alerts));
  rebaselining_ = std::move(saved.rebaselining);
  withdraw({});
  unscored_ = alerts_.unscored();
  troubled_ = troubled_sensors(alerts_, prepared_->size());
}

}  // namespace eigenwatch
