#include "core/monitor/fault_monitor.h"

#include <algorithm>
#include <utility>

#include "core/alert/data_alerts.h"
#include "core/alert/sensor_alerts.h"
#include "core/diagnose/rescoring.h"
#include "core/error.h"
#include "core/tuning.h"

namespace eigenwatch {
namespace {

// Sensors with missing readings are not included, because the charts get estimates in their place.
SensorSet unreliable_sensors(const AlertSet& alerts) {
  SensorSet result = alerts.withdrawn();
  for (const Alert& alert : alerts.all()) {
    const auto* data = alert.as<DataFault>();
    const auto* fault = alert.as<SensorFault>();
    // A faint advisory comes and goes as a drift begins, and the slow charts must go on following that.
    const bool is_unreliable = fault != nullptr ? alert.was_warning || fault->is_sharp
                                                : data != nullptr && data->fault != Fault::kMissing;
    if (alert.is_active() && is_unreliable) result = united(std::move(result), alert.sensors());
  }
  return result;
}

}  // namespace

FaultMonitor::FaultMonitor(const PreparedModel& prepared, DataChecks& data, History& history,
                           AlertSet& alerts)
    : prepared_(prepared),
      data_(data),
      history_(history),
      alerts_(alerts),
      scorer_(*prepared.modes.front()),
      noise_(mode()),
      jumps_(mode()),
      banks_(prepared.modes.size()) {}

ChartBank& FaultMonitor::charts() {
  std::unique_ptr<ChartBank>& bank = banks_[mode().index];
  if (!bank) bank = std::make_unique<ChartBank>(mode());
  return *bank;
}

Observations FaultMonitor::observations() {
  return {history_, data_, scorer_, noise_, charts(), alerts_.faulty(), alerts_.unscored()};
}

float FaultMonitor::score(bool follows) {
  if (!follows) scorer_.interrupt();
  return score_ = scorer_.step(data_.clean(), alerts_.unscored());
}

void FaultMonitor::judge(Time time) {
  const SampleNumber now = history_.now();
  const bool has_alerts = !alerts_.all().empty();
  const bool is_process_off = has_alerts && process_warning(alerts_) != nullptr;
  ChartBank& bank = charts();
  for (const std::size_t sensor : data_.unusual()) {
    if (data_.record(sensor).missing > 1) bank.distrust(sensor, now + 1, data_.record(sensor).missing);
  }
  const bool is_anomalous = score_ > 1;
  const auto evaluated =
      bank.add({time, now, scorer_.standardized(), data_.is_complete(),
                is_anomalous ? scorer_.jumped() : std::nullopt, is_anomalous, !is_process_off},
               alerts_.faulty());
  const bool has_noise_scores = noise_.add(scorer_);
  if (const auto jump = jumps_.add(scorer_, noise_, alerts_.unscored(), now)) judge_jump(*jump);
  for (OffsetChart* chart : evaluated) {
    if (has_alerts || chart->peak() >= tuning::kSetAsideScore) judge_chart(*chart);
  }
  if (has_noise_scores) act_on(diagnose_noise(observations()), nullptr);

  const bool is_due = now % RelationsChart::kStride == 0;
  if (is_due || !asset_.is_idle()) relations_.add(scorer_);
  if (is_due) relations_.learn(is_process_off);
  if (has_alerts || score_ > 1 || !asset_.is_idle() || !data_.unusual().empty()) {
    for (const SensorFault& fault :
         asset_.review(observations(), score_, relations_.misfit(mode()), !jumps_.state().empty(), alerts_))
      report(fault, Severity::kAdvisory);
    follow_exclusions();
  }
}

void FaultMonitor::judge_chart(OffsetChart& chart) {
  const Observations seen = observations();
  follow_sensors(seen, chart, alerts_);
  follow_exclusions();
  act_on(diagnose(seen, chart), &chart);
}

void FaultMonitor::judge_jump(const JumpChart::Jump& jump) {
  const Diagnosis diagnosis = diagnose_jump(observations(), jump);
  if (diagnosis.faults.empty()) return;
  if (!follow_step(observations(), diagnosis.faults.front(), alerts_)) return act_on(diagnosis, nullptr);
  follow_exclusions();
}

void FaultMonitor::act_on(const Diagnosis& diagnosis, const OffsetChart* chart) {
  if (diagnosis.faults.empty() && diagnosis.moving.empty()) return;
  if (diagnosis.verdict == Diagnosis::Verdict::kReturned)
    return charts().distrust(diagnosis.faults.front().sensor, history_.end);
  if (!attribute_to_process(observations(), chart, diagnosis, relations_.misfit(mode()), alerts_)) {
    for (const SensorFault& fault : diagnosis.faults) {
      const bool is_faint =
          !is_offset(fault.fault) && fault.fault != Fault::kStuck && noise_.score(fault.sensor) < 1;
      report(fault, is_faint ? Severity::kAdvisory : Severity::kWarning);
    }
  }
  follow_exclusions();
}

void FaultMonitor::report(const SensorFault& fault, Severity severity) {
  if (fault.fault == Fault::kStuck)
    return report_data_fault(data_, history_, alerts_, fault.fault, fault.sensor, fault.onset);
  raise_sensor_alert(observations(), fault, severity, alerts_);
}

// A repaired sensor's faulty readings must not count against it, or its neighbours, again.
void FaultMonitor::forget_recovered() {
  for (const std::size_t sensor : std::exchange(unreliable_, unreliable_sensors(alerts_))) {
    if (contains(unreliable_, sensor) || process_warning(alerts_) != nullptr) continue;
    history_.blank(sensor, history_.end - tuning::kGoodToClear);
    noise_.forget(sensor);
    for (const auto& bank : banks_) {
      if (bank) bank->distrust(sensor, history_.end - tuning::kGoodToClear);
    }
  }
}

void FaultMonitor::follow_exclusions() {
  if (alerts_.revision() == revision_) return;
  revision_ = alerts_.revision();
  forget_recovered();
  const SensorSet before = std::exchange(unscored_, alerts_.unscored());
  for (const std::size_t sensor : before) {
    if (!contains(unscored_, sensor)) scorer_.forget(sensor);
  }
  const auto added =
      std::ranges::find_if(unscored_, [&](std::size_t sensor) { return !contains(before, sensor); });
  if (added == unscored_.end() || history_.begin() == history_.end) return;

  // Evidence that was gathered with a faulty sensor says nothing about the others.
  Rescoring rescoring(mode(), history_, unscored_);
  if (score_ > 1) replace_if_explained(*added, rescoring, history_.end, alerts_);
  scorer_ = rescoring.take_scorer();
  score_ = rescoring.last_score();
  relations_.forget();
  asset_.reset();
}

void FaultMonitor::restart(std::size_t mode) {
  const PreparedMode& prepared = *prepared_.modes[mode];
  history_.opening = history_.end;
  scorer_ = SampleScorer(prepared);
  noise_ = NoiseChart(prepared);
  jumps_ = JumpChart(prepared);
  relations_.forget();
  asset_.reset();
}

void FaultMonitor::drop_charts() {
  for (auto& bank : banks_) bank.reset();
}

void FaultMonitor::distrust(std::size_t sensor) {
  history_.blank(sensor, history_.end);
  charts().distrust(sensor, history_.end);
  scorer_.interrupt();
}

void FaultMonitor::take_over(const FaultMonitor& old, const SensorSet& rebaselined) {
  if (old.prepared_.model->sensor_names() != prepared_.model->sensor_names()) return;
  for (std::size_t m = 0; m < std::min(banks_.size(), old.banks_.size()); ++m) {
    const Views& views = prepared_.modes[m]->views;
    const Views& before = old.prepared_.modes[m]->views;
    if (!old.banks_[m] || views.unit != before.unit) continue;
    banks_[m] = std::make_unique<ChartBank>(*prepared_.modes[m]);
    banks_[m]->take_over(*old.banks_[m], to_floats((before.mean - views.mean).cwiseProduct(views.gain), 0));
    for (const std::size_t sensor : rebaselined) banks_[m]->distrust(sensor, history_.end);
  }
}

void FaultMonitor::save(MonitorState& state) const {
  state.scores = scorer_.state();
  state.noise = noise_.state();
  state.jumps = jumps_.state();
  state.relations = relations_.state();
  for (const auto& bank : banks_) state.charts.push_back(bank ? std::optional(bank->state()) : std::nullopt);
  state.asset = asset_.state();
}

void FaultMonitor::restore(MonitorState& state) {
  if (state.charts.size() > banks_.size()) throw Error("the saved charts belong to another model");
  scorer_.restore(std::move(state.scores));
  if (state.noise) noise_.restore(std::move(*state.noise));
  jumps_.restore(state.jumps);
  relations_.restore(state.relations);
  for (std::size_t m = 0; m < state.charts.size(); ++m) {
    if (!state.charts[m]) continue;
    banks_[m] = std::make_unique<ChartBank>(*prepared_.modes[m]);
    banks_[m]->restore(std::move(*state.charts[m]));
  }
  asset_.restore(state.asset);
  unscored_ = alerts_.unscored();
  unreliable_ = unreliable_sensors(alerts_);
}

}  // namespace eigenwatch
