#include "daemon/asset/live_asset.h"

#include <algorithm>

#include "core/model/raw_checks_model.h"
#include "core/text.h"

namespace eigenwatch {

using namespace std::chrono_literals;

void LiveAsset::add_slot(std::string name) {
  if (name.empty()) {
    log_warning(settings_.name + ": unknown names had taken the place of its sensors, so it listens afresh.");
    slots_.clear();
    slots_told_ = 0;
    initial_trainer_.reset();
    probe_ = {};
    if (monitor_) context_.expect(settings_.name, model()->known_names(), false);
  } else if (slots_told_++ == slots_.size()) {
    slots_.push_back(std::move(name));
  }
  slots_changed_ = true;
  encoder_.reset();
}

void LiveAsset::arrange_slots() {
  Selection places;
  for (const std::string& slot : slots_) places.push_back(monitor_->model().find_sensor(slot));
  column_mapper_ = ColumnMapper(std::move(places));
  slots_changed_ = false;
}

void LiveAsset::encode(const Readings& readings, std::string& out) {
  if (!encoder_) encoder_.emplace(settings_.name, slots_);
  encoder_->encode(readings, out);
}

void LiveAsset::take(Readings readings, SteadyTime now) {
  last_arrival_ = now;
  changed_ = true;
  if (!monitor_ && is_paused_) return;
  if (!monitor_) return model_manager_.is_damaged() ? await_raw_checks(readings) : learn(readings);
  if (slots_changed_) arrange_slots();
  column_mapper_.map_columns(readings);
  if (!readings.values.empty()) aligner_->push(readings);
  if (aligner_->late() > late_) {
    count_late(aligner_->late() - late_);
    late_ = aligner_->late();
  }
  if (!rebaselines_.empty()) finish_rebaselining();
}

void LiveAsset::count_late(std::uint64_t count) {
  if (!std::exchange(has_mentioned_late_, true))
    log_warning(fmt::format("{}: skipped a message that is late or was sent before; more are only counted.",
                            settings_.name));
  context_.metrics.rejected(Rejection::kLate).Increment(static_cast<double>(count));
}

void LiveAsset::score(const Sample& sample) {
  if (judged_until_ && was_judged_before_crash(sample.time)) return count_late(1);
  pace_ = last_arrival_ - std::exchange(last_sample_, last_arrival_);
  const Assessment assessment =
      is_paused_ ? Assessment{.activity = Activity::kStopped} : monitor_->step(sample);
  changed_ = true;
  activity_ = assessment.activity;
  trend_->add(sample, assessment, monitor_->excluded());
  if (!monitor_->events().empty()) record_events();
  alert_trends_.pass([&](const AlertTrendScheduler::Subject& subject) { save_alert_trend(subject); });
  if (assessment.score > asset_metrics_.peak.load(std::memory_order_relaxed))
    asset_metrics_.peak = assessment.score;
  if (assessment.anomalous) asset_metrics_.anomalous.Increment();
  asset_metrics_.score.Set(assessment.score);
  asset_metrics_.last_sample.Set(to_seconds(sample.time.time_since_epoch()));
  asset_metrics_.samples.Increment();
  if (settings_.publish_values && !is_paused_) publish_values(sample.time);
  if (model_manager_.in_service() && maintenance_.empty())
    adaptation_.observe(sample, *monitor_, last_arrival_);
}

void LiveAsset::record_events() {
  for (Event& event : monitor_->events()) {
    ResumeState resume_state{.next_sample = monitor_->next_sample(), .last_sample = monitor_->last_time()};
    if (event.change != Change::kCleared) resume_state.alert = monitor_->snapshot_of(event.id);
    if (const AlertTrendScheduler::Subject* subject = alert_trends_.note(event)) save_alert_trend(*subject);
    context_.recorder.record_event(std::move(event), std::move(resume_state));
    changed_ = true;
  }
  monitor_->events().clear();
}

void LiveAsset::save_alert_trend(const AlertTrendScheduler::Subject& subject) const {
  context_.storage_writer.save_alert_trend(monitor_->prepared(), trend_->leading_to(subject.onset), subject);
}

void LiveAsset::publish_values(Time time) {
  Json::object_t values;
  Json estimated = Json::array();
  const std::vector<Sensor>& sensors = monitor_->model().sensors;
  for (std::size_t i = 0; i < sensors.size(); ++i) {
    const Validated validated = monitor_->validated(i);
    values.emplace_back(sensors[i].name, validated.value);
    if (validated.estimated) estimated.push_back(sensors[i].name);
  }
  context_.recorder.publish(fmt::format("values/{}/validated", settings_.name),
                            to_text({{"asset", settings_.name},
                                     {"time", format_time(time)},
                                     {"values", values},
                                     {"estimated", estimated}}));
}

void LiveAsset::learn(const Readings& readings) {
  if (!initial_trainer_) initial_trainer_.emplace(settings_, slots_, context_.training_executor);
  try {
    asset_metrics_.samples.Increment(static_cast<double>(initial_trainer_->add(readings)));
  } catch (const Error& error) {
    initial_trainer_.reset();
    return complain_of_learning(error);
  }
  if (initial_trainer_->is_done()) take_first_model();
}

void LiveAsset::await_raw_checks(const Readings& readings) {
  probe_.add(readings);
  if (!probe_.is_complete()) return;
  const SchemaProbe probe = std::exchange(probe_, {});
  std::vector<std::string> names;
  std::vector<bool> lively;
  for (std::size_t slot = 0; slot < probe.slots(); ++slot) {
    if (!probe.is_heard(slot)) continue;
    names.push_back(slots_[slot]);
    lively.push_back(probe.is_lively(slot));
  }
  absorbed_.clear();
  watch_with(std::make_shared<PreparedModel>(
      std::make_shared<Model>(raw_checks_model(names, lively, probe.period()))));
  take_up_alerts();
  apply_maintenance();
  for (const Batch::Entry& entry : probe.readings().entries)
    take(probe.readings().readings(entry), last_arrival_);
}

void LiveAsset::tick(SteadyTime now, bool input_drained) {
  if (initial_trainer_ && initial_trainer_->is_done()) take_first_model();
  if (!maintenance_.empty()) end_expired_maintenance();
  if (!monitor_) return;
  if (adaptation_.collect()) take_candidate();
  model_manager_.store_if_due(now);
  // By then the rest of the sample would have come, or the next one. History may be sent faster than life.
  const Duration timeout = std::max<Duration>(std::min(model()->period, pace_) * 3 / 2, 1s);
  if (input_drained && aligner_->state().open && now - last_arrival_ > timeout) aligner_->flush();
}

void LiveAsset::note_silence(Duration quiet, bool excused) {
  if (!monitor_ || is_paused_) return;
  if (!excused) aligner_->flush();
  monitor_->suppress_silence(excused);
  monitor_->tick(quiet);
  record_events();
}

bool LiveAsset::is_known_silent() const { return monitor_ && monitor_->is_silent(); }

void LiveAsset::finish(SteadyTime deadline) {
  if (initial_trainer_ && initial_trainer_->is_done(deadline)) take_first_model();
  if (aligner_) aligner_->finish();
  if (monitor_)
    alert_trends_.pass([&](const AlertTrendScheduler::Subject& subject) { save_alert_trend(subject); }, true);
  model_manager_.store_if_due(SteadyTime::max());
}

}  // namespace eigenwatch
