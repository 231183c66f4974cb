#include "daemon/asset/live_asset.h"

#include <algorithm>

#include "core/model/bare_model.h"
#include "core/text.h"

namespace eigenwatch {

using namespace std::chrono_literals;

void LiveAsset::add_slot(std::string name) {
  if (name.empty()) {
    log_warning(settings_.name + ": unknown names had taken the place of its sensors, so it listens afresh.");
    slots_.clear();
    slots_told_ = 0;
    learner_.reset();
    opening_ = {};
    if (monitor_) services_.expect(settings_.name, model()->known_names(), false);
  } else if (slots_told_++ == slots_.size()) {
    slots_.push_back(std::move(name));
  }
  slots_changed_ = true;
  encoder_.reset();
}

void LiveAsset::arrange_slots() {
  Selection places;
  for (const std::string& slot : slots_) places.push_back(monitor_->model().find_sensor(slot));
  arranger_ = Arranger(std::move(places));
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
  if (!monitor_) return office_.is_damaged() ? await_raw_checks(readings) : learn(readings);
  if (slots_changed_) arrange_slots();
  arranger_.arrange(readings);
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
  services_.metrics.rejected(Rejection::kLate).Increment(static_cast<double>(count));
}

void LiveAsset::score(const Sample& sample) {
  if (judged_until_ && was_judged_before_crash(sample.time)) return count_late(1);
  pace_ = last_arrival_ - std::exchange(last_sample_, last_arrival_);
  const Assessment assessment =
      is_paused_ ? Assessment{.activity = Activity::kStopped} : monitor_->step(sample);
  changed_ = true;
  activity_ = assessment.activity;
  trend_->add(sample, assessment, monitor_->excluded());
  if (!monitor_->events().empty()) announce_events();
  onsets_.pass([&](const OnsetWatch::Subject& subject) { keep_onset(subject); });
  if (assessment.score > meters_.peak.load(std::memory_order_relaxed)) meters_.peak = assessment.score;
  if (assessment.anomalous) meters_.anomalous.Increment();
  meters_.score.Set(assessment.score);
  meters_.last_sample.Set(to_seconds(sample.time.time_since_epoch()));
  meters_.samples.Increment();
  if (settings_.publish_values && !is_paused_) publish_values(sample.time);
  if (office_.in_service() && maintenance_.empty()) adaptation_.observe(sample, *monitor_, last_arrival_);
}

void LiveAsset::announce_events() {
  for (Event& event : monitor_->events()) {
    Resumption resumption{.next_sample = monitor_->next_sample(), .last_sample = monitor_->last_time()};
    if (event.change != Change::kCleared) resumption.alert = monitor_->recollect(event.id);
    if (const OnsetWatch::Subject* subject = onsets_.note(event)) keep_onset(*subject);
    services_.scribe.announce(std::move(event), std::move(resumption));
    changed_ = true;
  }
  monitor_->events().clear();
}

void LiveAsset::keep_onset(const OnsetWatch::Subject& subject) const {
  services_.keeper.keep_onset(monitor_->prepared(), trend_->leading_to(subject.onset), subject);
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
  services_.scribe.publish(fmt::format("values/{}/validated", settings_.name),
                           to_text({{"asset", settings_.name},
                                    {"time", format_time(time)},
                                    {"values", values},
                                    {"estimated", estimated}}));
}

void LiveAsset::learn(const Readings& readings) {
  if (!learner_) learner_.emplace(settings_, slots_, services_.workshop);
  try {
    meters_.samples.Increment(static_cast<double>(learner_->add(readings)));
  } catch (const Error& error) {
    learner_.reset();
    return complain_of_learning(error);
  }
  if (learner_->is_done()) take_first_model();
}

void LiveAsset::await_raw_checks(const Readings& readings) {
  opening_.add(readings);
  if (!opening_.is_complete()) return;
  const Opening opening = std::exchange(opening_, {});
  std::vector<std::string> names;
  std::vector<bool> lively;
  for (std::size_t slot = 0; slot < opening.slots(); ++slot) {
    if (!opening.is_heard(slot)) continue;
    names.push_back(slots_[slot]);
    lively.push_back(opening.is_lively(slot));
  }
  absorbed_.clear();
  watch_with(
      std::make_shared<PreparedModel>(std::make_shared<Model>(bare_model(names, lively, opening.period()))));
  take_up_alerts();
  apply_maintenance();
  for (const Batch::Entry& entry : opening.readings().entries)
    take(opening.readings().readings(entry), last_arrival_);
}

void LiveAsset::attend(SteadyTime now, bool input_drained) {
  if (learner_ && learner_->is_done()) take_first_model();
  if (!maintenance_.empty()) end_expired_maintenance();
  if (!monitor_) return;
  if (adaptation_.collect()) take_candidate();
  office_.shelve_if_due(now);
  // By then the rest of the sample would have come, or the next one. History may be sent faster than life.
  const Duration patience = std::max<Duration>(std::min(model()->period, pace_) * 3 / 2, 1s);
  if (input_drained && aligner_->state().open && now - last_arrival_ > patience) aligner_->flush();
}

void LiveAsset::note_silence(Duration quiet, bool excused) {
  if (!monitor_ || is_paused_) return;
  if (!excused) aligner_->flush();
  monitor_->excuse_silence(excused);
  monitor_->tick(quiet);
  announce_events();
}

bool LiveAsset::is_known_silent() const { return monitor_ && monitor_->is_silent(); }

void LiveAsset::finish(SteadyTime deadline) {
  if (learner_ && learner_->is_done(deadline)) take_first_model();
  if (aligner_) aligner_->finish();
  if (monitor_) onsets_.pass([&](const OnsetWatch::Subject& subject) { keep_onset(subject); }, true);
  office_.shelve_if_due(SteadyTime::max());
}

}  // namespace eigenwatch
