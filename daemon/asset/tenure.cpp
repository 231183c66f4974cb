// How a LiveAsset's models come into service.
#include <algorithm>

#include "core/train/revision.h"
#include "daemon/asset/live_asset.h"

namespace eigenwatch {
namespace {

constexpr std::size_t kOverviewPoints = 256;

// With which the overview spans a day or more, and slow assets' still several times the recent samples.
std::size_t stride_for_a_day(Duration period) {
  constexpr std::size_t kLeastStride = 8;
  const std::size_t samples =
      std::chrono::days(1) / (period > Duration::zero() ? period : std::chrono::seconds(1));
  return std::max(samples / (kOverviewPoints * 7 / 8), kLeastStride);
}

}  // namespace

// Does what the model manager calls for: serves its model, gives the raw checks, or learns.
void LiveAsset::follow_model_manager(std::string_view reason, const std::string& by) {
  AuditRecorder& recorder = context_.recorder;
  set_level(GaugeId::kDamaged, model_manager_.is_damaged() ? 1 : 0);
  set_level(GaugeId::kLearning, model_manager_.in_service() || model_manager_.is_damaged() ? 0 : 1);
  if (damage_alert_ && !model_manager_.is_damaged())
    recorder.close(settings_.name, *std::exchange(damage_alert_, std::nullopt),
                   "The damaged model has been replaced.");
  if (model_manager_.in_service()) return serve(reason, by);

  context_.expect(settings_.name, slots_, true);
  model_manager_.store_if_due(steady_now());
  if (model_manager_.is_damaged()) {
    const std::string summary = fmt::format(
        "Its model cannot be used, so it is watched only for missing, stuck, absurd and silent data: {}. "
        "Mend or replace the file and reload, or use `eigenwatch asset reload`.",
        model_manager_.damage());
    initial_trainer_.reset();
    log_error(settings_.name + ": " + summary);
    if (!damage_alert_)
      damage_alert_ = recorder.raise({DaemonAlert::kDamagedModel}, settings_.name, wall_now(), summary);
    return;
  }
  monitor_.reset();
  aligner_.reset();
  adaptation_.reset();
  rebaselines_.clear();
  if (std::exchange(past_.open_alerts, {}).empty() && reason == "start") return;
  recorder.close(
      [asset = settings_.name](const std::string& name, const AlertIndex::OpenAlert& alert) {
        return name == asset && !alert.resume_state.daemon_alert;
      },
      "The asset has no model, and is learning one.");
}

void LiveAsset::serve(std::string_view reason, const std::string& by) {
  const LoadedModel& ready = model_manager_.in_service();
  Json record{{"asset", settings_.name},
              {"reason", reason},
              {"model", ready.model().hash},
              {"provisional", ready.model().provisional}};
  if (!by.empty()) record["by"] = by;
  if (monitor_ && !model()->is_raw_checks_only()) record["previous"] = model()->hash;
  model_manager_.store_if_due(steady_now());
  context_.recorder.record("model", record);
  watch_with(ready.prepared);
  if (reason != "start") {
    take_up_alerts();
    apply_maintenance();
  }
  const Model& next = ready.model();
  set_level(GaugeId::kSensors,
            static_cast<double>(std::ranges::count_if(
                next.sensors, [](const Sensor& sensor) { return sensor.role != Role::kRetired; })));
  set_level(GaugeId::kModelTime,
            next.provenance.timed ? to_seconds(next.provenance.to.time_since_epoch()) : 0);
  absorbed_.clear();
  if (model_manager_.approved()->hash != next.hash)
    absorbed_ = measure_drift(PreparedModel(model_manager_.approved()), *ready.prepared).absorbed;
  adaptation_.reset();
  show_drift();
  initial_trainer_.reset();
  changed_ = reason != "start";
  set_level(GaugeId::kLearning, 0);
  context_.expect(settings_.name, ready.model().known_names(), false);
}

void LiveAsset::watch_with(const std::shared_ptr<const PreparedModel>& prepared) {
  std::optional<Aligner::State> carried;
  // An alert's trend is drawn with the model that raised it.
  if (monitor_)
    alert_trends_.pass([&](const AlertTrendScheduler::Subject& subject) { save_alert_trend(subject); }, true);
  const Model& next = *prepared->model;
  const bool is_alike =
      monitor_ && next.sensor_names() == model()->sensor_names() && next.period == model()->period;
  if (!is_alike) trend_.emplace(next.sensors.size(), kOverviewPoints, stride_for_a_day(next.period));
  if (monitor_) {
    if (is_alike) carried = aligner_->state();
    monitor_->adopt(prepared);
    record_events();
  } else {
    monitor_.emplace(settings_.name, prepared, settings_.silence);
    if (past_.last_sample) monitor_->skip_to(past_.next_sample, *past_.last_sample);
    monitor_->suppress_silence(past_.last_sample.has_value());
  }
  align(std::move(carried));
}

void LiveAsset::align(std::optional<Aligner::State> carried) {
  aligner_.emplace(model()->sensors.size(), alignment_for(*model(), {settings_.max_age, settings_.silence}),
                   [this](const Sample& sample) { score(sample); });
  if (carried) aligner_->restore(std::move(*carried));
  late_ = 0;
  slots_changed_ = true;
}

// A damaged model manager is opened again. If that is to be `afresh`, it forgets the models that it had.
std::string LiveAsset::reload(ModelCache& files, const std::string& by, bool afresh) {
  if (!model_manager_.in_service() || !settings_.model) {
    model_manager_.reopen(settings_, files, afresh || model_manager_.in_service());
  } else if (!model_manager_.install_configured(files.load(settings_.name, *settings_.model))) {
    return "The model file has not changed.";
  }
  follow_model_manager("reload", by);
  if (model_manager_.is_damaged()) throw Error("{}", model_manager_.damage());
  return monitor_ ? fmt::format("Model {} is in service.", short_hash(model()->hash))
                  : "It learns a new model.";
}

void LiveAsset::reconfigure(AssetSettings settings, ModelCache& files) {
  const bool learnt = settings_.learn.has_value();
  settings_ = std::move(settings);
  if (monitor_) {
    monitor_->set_silence_limit(settings_.silence);
    align(aligner_->state());
  }
  if (initial_trainer_ && settings_.learn) restore_learning(initial_trainer_->save());
  if (learnt && settings_.learn && !model_manager_.is_damaged()) return;
  try {
    reload(files, "SIGHUP", false);
  } catch (const Error& error) {
    if (model_manager_.is_damaged()) return;
    const std::string summary = fmt::format("{}. The asset goes on as before.", error.what());
    log_error(summary);
    context_.recorder.record("model_refused", {{"asset", settings_.name}, {"summary", summary}});
  }
}

void LiveAsset::complain_of_learning(const std::exception& error) {
  if (std::exchange(problem_, error.what()) == problem_) return;
  log_error(fmt::format("{}: cannot learn a model yet, and starts again: {}", settings_.name, problem_));
  context_.recorder.record("learning_failed", {{"asset", settings_.name}, {"summary", problem_}});
}

void LiveAsset::take_first_model() {
  const Batch waiting = initial_trainer_->take_waiting();
  try {
    model_manager_.install_learnt(initial_trainer_->take_model());
    serve("learnt", "");
    problem_.clear();
    log_info(fmt::format("{}: learnt provisional model {}, and is now watched.", settings_.name,
                         short_hash(model()->hash)));
  } catch (const Error& error) {
    initial_trainer_.reset();
    complain_of_learning(error);
  }
  for (const Batch::Entry& entry : waiting.entries) take(waiting.readings(entry), last_arrival_);
}

void LiveAsset::show_drift() const {
  const Drift drift = adaptation_.candidate() ? adaptation_.candidate()->drift : Drift();
  set_level(GaugeId::kDriftAngle, drift.angle);
  set_level(GaugeId::kDriftShift, drift.shift);
}

void LiveAsset::take_candidate() {
  const Candidate candidate = *adaptation_.candidate();
  changed_ = true;
  show_drift();
  if (candidate.accepted)
    log_info(
        fmt::format("{}: the candidate has learnt the new normal, and can be promoted.", settings_.name));
  if (!settings_.adapt.auto_promote || candidate.accepted) return;
  if (!candidate.drift.is_slight()) {
    return log_warning(
        fmt::format("{}: the candidate is not promoted by itself: {}. Promote it if that is expected.",
                    settings_.name, candidate.drift.objection));
  }
  try {
    model_manager_.install(candidate.model, false);
    serve("automatic promotion", "");
  } catch (const Error& error) {
    log_error(fmt::format("{}: cannot promote the candidate: {}", settings_.name, error.what()));
  }
}

void LiveAsset::finish_rebaselining() {
  const std::vector<Rebaselining>& pending = monitor_->rebaselining();
  std::erase_if(rebaselines_, [&](const Checkpoint::Rebaseline& asked) {
    return std::ranges::count(pending, asked.sensor, &Rebaselining::sensor) == 0;
  });
  for (const auto& [sensor, sum, count] : pending) {
    auto asked = std::ranges::find(rebaselines_, sensor, &Checkpoint::Rebaseline::sensor);
    if (asked == rebaselines_.end()) asked = rebaselines_.insert(asked, {sensor, kSamplesToRebaseline});
    if (static_cast<std::size_t>(count) < asked->samples) continue;
    Model revised = revision_of(*model());
    const double shift = sum / static_cast<double>(count);
    rebaseline(revised, sensor, shift);
    try {
      model_manager_.install(LoadedModel(encode_model(std::move(revised))), true);
      Checkpoint::Adapting learnt = adaptation_.save();
      const std::size_t rebaselined = sensor;
      serve("rebaseline", std::string(asked->by));
      adaptation_.restore_rebaselined(std::move(learnt), rebaselined, shift);
      return show_drift();
    } catch (const Error& error) {
      log_error(fmt::format("{}: cannot store the new baseline yet: {}", settings_.name, error.what()));
      asked->samples *= 2;
    }
  }
}

}  // namespace eigenwatch
