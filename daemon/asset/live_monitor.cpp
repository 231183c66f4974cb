#include "daemon/asset/live_monitor.h"

#include <algorithm>

#include "core/monitor/state.h"
#include "core/text.h"

namespace eigenwatch {
namespace {

using namespace std::chrono_literals;

// Its overview spans a day or more, and on a slow asset still several times the recent samples.
Trend trend_for(const Model& model) {
  constexpr std::size_t kOverviewPoints = 256;
  constexpr std::size_t kLeastStride = 8;
  const std::size_t samples_a_day =
      std::chrono::days(1) / (model.period > Duration::zero() ? model.period : 1s);
  return {model.sensors.size(), kOverviewPoints,
          std::max(samples_a_day / (kOverviewPoints * 7 / 8), kLeastStride)};
}

}  // namespace

LiveMonitor::LiveMonitor(Parts parts, const std::shared_ptr<const PreparedModel>& model)
    : parts_(std::move(parts)),
      monitor_(parts_.settings.name, model, parts_.settings.silence),
      trend_(trend_for(*model->model)) {
  parts_.recovery.start_monitor(monitor_);
  make_aligner(std::nullopt);
}

void LiveMonitor::make_aligner(std::optional<Aligner::State> state) {
  aligner_.emplace(model().sensors.size(),
                   alignment_for(model(), {parts_.settings.max_age, parts_.settings.silence}),
                   [this](const Sample& sample) { score(sample); });
  if (state) aligner_->restore(std::move(*state));
  late_counted_ = 0;
}

void LiveMonitor::push(const Readings& readings, SteadyTime now) {
  last_arrival_ = now;
  if (!readings.values.empty()) aligner_->push(readings);
  if (aligner_->late() > late_counted_)
    count_late(aligner_->late() - std::exchange(late_counted_, aligner_->late()));
}

void LiveMonitor::count_late(std::uint64_t count) {
  if (late_log_.is_due()) {
    log_warning(parts_.settings.name +
                ": skipped a message that is late or was sent before. Further ones are only counted.");
  }
  parts_.context.metrics.rejected(Rejection::kLate).Increment(static_cast<double>(count));
}

void LiveMonitor::score(const Sample& sample) {
  if (parts_.recovery.is_repeat(sample.time, last_arrival_)) return count_late(1);
  pace_ = last_arrival_ - std::exchange(last_scored_, last_arrival_);
  const Assessment assessment =
      is_paused_ ? Assessment{.activity = Activity::kStopped} : monitor_.step(sample);
  has_changed_ = true;
  activity_ = assessment.activity;
  trend_.add(sample, assessment, monitor_.excluded());
  if (!monitor_.events().empty()) record_events();
  save_due_trends(false);
  parts_.metrics.count_scored(sample.time, assessment);
  if (parts_.settings.publish_values && !is_paused_) publish_values(sample.time);
  parts_.on_scored(sample);
}

void LiveMonitor::record_events() {
  for (Event& event : std::exchange(monitor_.events(), {})) {
    ResumeState resume{.next_sample = monitor_.next_sample(), .last_sample = monitor_.last_time()};
    if (event.change != Change::kCleared) resume.alert = monitor_.snapshot_of(event.id);
    if (const AlertTrendScheduler::Subject* subject = alert_trends_.note(event)) save_trend(*subject);
    parts_.context.recorder.record_event(std::move(event), std::move(resume));
    has_changed_ = true;
  }
}

void LiveMonitor::save_trend(const AlertTrendScheduler::Subject& subject) const {
  parts_.context.storage.save_alert_trend(monitor_.prepared(), trend_.leading_to(subject.onset), subject);
}

void LiveMonitor::save_due_trends(bool is_end) {
  alert_trends_.pass([&](const AlertTrendScheduler::Subject& subject) { save_trend(subject); }, is_end);
}

void LiveMonitor::publish_values(Time time) {
  Json::object_t values;
  Json estimated = Json::array();
  const std::vector<Sensor>& sensors = model().sensors;
  for (std::size_t i = 0; i < sensors.size(); ++i) {
    const Validated validated = monitor_.validated(i);
    values.emplace_back(sensors[i].name, validated.value);
    if (validated.estimated) estimated.push_back(sensors[i].name);
  }
  const std::string& asset = parts_.settings.name;
  parts_.context.recorder.publish(
      fmt::format("values/{}/validated", asset),
      to_text({{"asset", asset}, {"time", format_time(time)}, {"values", values}, {"estimated", estimated}}));
}

void LiveMonitor::flush_if_overdue(SteadyTime now) {
  // By then the rest of the sample would have come, or the next one. History may be sent faster than real
  // time.
  const Duration timeout = std::max<Duration>(std::min(model().period, pace_) * 3 / 2, 1s);
  if (aligner_->state().open && now - last_arrival_ > timeout) aligner_->flush();
}

void LiveMonitor::note_silence(Duration quiet, bool is_input_silent) {
  if (is_paused_) return;
  if (!is_input_silent) aligner_->flush();
  monitor_.suppress_silence(is_input_silent);
  monitor_.tick(quiet);
  record_events();
}

void LiveMonitor::finish() {
  aligner_->finish();
  save_due_trends(true);
}

void LiveMonitor::adopt(const std::shared_ptr<const PreparedModel>& model) {
  save_due_trends(true);  // an alert's trend is drawn with the model that raised it
  const Model& next = *model->model;
  const bool has_same_samples =
      next.sensor_names() == monitor_.model().sensor_names() && next.period == monitor_.model().period;
  if (!has_same_samples) trend_ = trend_for(next);
  monitor_.adopt(model);
  record_events();
  make_aligner(has_same_samples ? std::optional(aligner_->state()) : std::nullopt);
}

void LiveMonitor::apply_settings() {
  monitor_.set_silence_limit(parts_.settings.silence);
  make_aligner(aligner_->state());
}

void LiveMonitor::apply(const Maintenance& maintenance) {
  const bool was_paused = std::exchange(is_paused_, maintenance.covers_asset());
  if (was_paused && !is_paused_) monitor_.suppress_silence(true);  // the pause was no silence
  monitor_.maintain(maintenance.sensors_in(model()));
  if (is_paused_) monitor_.suspend("The asset is out for maintenance.");
  record_events();
}

void LiveMonitor::begin_rebaseline(std::size_t sensor) {
  monitor_.begin_rebaseline(sensor);
  record_events();
}

Checkpoint::Watching LiveMonitor::save() {
  has_changed_ = false;
  return {.model = model().hash,
          .monitor = monitor_.state(),
          .aligner = aligner_->state(),
          .recent = trend_.recent(),
          .overview = trend_.overview(),
          .stride = trend_.stride()};
}

void LiveMonitor::restore(Checkpoint::Watching saved, std::uint64_t sequence) {
  trend_.restore(std::move(saved.recent), std::move(saved.overview), saved.stride);
  parts_.recovery.restore_monitor(monitor_, std::move(saved.monitor), sequence);
  aligner_->restore(std::move(saved.aligner));
}

}  // namespace eigenwatch
