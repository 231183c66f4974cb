#include "daemon/asset/live_asset.h"

#include <algorithm>

#include "core/train/revision.h"

namespace eigenwatch {

template <typename Work>
void LiveAsset::guarded(const Work& work) {
  try {
    work();
  } catch (const std::exception& error) {
    fail(error.what());
  }
}

// Whatever the components held may be half changed, so none of it is used again.
void LiveAsset::fail(const std::string& cause) {
  if (state_ == AssetState::kFailed) return;
  const bool were_raw_checks = state_ == AssetState::kProbing || state_ == AssetState::kRawChecks;
  failure_ = "an internal error occurred: " + cause;
  drop_monitor(
      "It can no longer be followed after an internal error. If the fault lasts, it is raised anew.");
  if (!were_raw_checks) return enter_probing();

  set_state(AssetState::kFailed);
  const std::string summary = fmt::format(
      "The asset is not watched at all, as {}. Use `eigenwatch asset reload` to try again.", failure_);
  log_error(name() + ": " + summary);
  if (no_model_alert_) context_.recorder.clear(name(), *no_model_alert_, "The raw checks have failed too.");
  // A later onset, so that its id is not that of the alert just cleared.
  no_model_alert_ = context_.recorder.raise({DaemonAlert::kNoModel}, name(),
                                            context_.clock.wall() + std::chrono::milliseconds(1), summary);
}

// ---- Start and stop

LiveAsset::LiveAsset(AssetSettings settings, ModelManager models, const AssetContext& context,
                     std::optional<Checkpoint> checkpoint, const AlertIndex::AssetAlerts& logged)
    : settings_(std::move(settings)),
      context_(context),
      metrics_(context.metrics, name()),
      no_model_alert_(logged.id_of(DaemonAlert::kNoModel)),
      models_(std::move(models)),
      model_saver_(name(), context),
      maintenance_(logged.maintenance),
      recovery_(name(), logged, context),
      initial_trainer_(settings_, slots_, context),
      adaptation_(settings_, models_, metrics_, context.training),
      last_checkpoint_(context.clock.steady()) {
  guarded([&] { start(std::move(checkpoint)); });
}

void LiveAsset::start(std::optional<Checkpoint> checkpoint) {
  const bool resumes_learning =
      checkpoint && checkpoint->learning && !models_.in_service() && problem().empty();
  if (resumes_learning) slots_.restore(checkpoint->slots);
  choose_state(ModelReason::kStart, "");
  if (resumes_learning) initial_trainer_.restore(std::move(*checkpoint->learning));
  if (monitor_ && checkpoint && checkpoint->watching && checkpoint->watching->model == monitor_->model().hash)
    restore(std::move(*checkpoint));
  if (monitor_) monitor_->restore_alerts();
  apply_maintenance();
  if (const std::optional<Time> last = recovery_.last_sample()) metrics_.set_last_sample(*last);
}

void LiveAsset::restore(Checkpoint checkpoint) {
  try {
    RebaselineRequests requests(checkpoint.watching->rebaselines);
    monitor_->restore(std::move(*checkpoint.watching), checkpoint.sequence);
    rebaselines_ = std::move(requests);
  } catch (const std::exception& error) {
    context_.recorder.record_refused_checkpoint(name(), error.what());
    monitor_.reset();
    return use_model(models_.in_service().prepared);
  }
  adaptation_.restore(std::move(checkpoint.adapting));
}

bool LiveAsset::needs_checkpoint(SteadyTime time) const {
  return (has_changed_ || (monitor_ && monitor_->has_changed())) && last_checkpoint_ <= time &&
         problem().empty();
}

std::optional<Checkpoint> LiveAsset::checkpoint(SteadyTime now) {
  has_changed_ = false;
  last_checkpoint_ = now;
  Checkpoint saved{.asset = name()};
  guarded([&] {
    if (state_ == AssetState::kWatching) {
      saved.watching = monitor_->save();
      saved.watching->rebaselines = rebaselines_.all();
      saved.adapting = adaptation_.save();
    } else if (state_ == AssetState::kLearning) {
      saved.slots = slots_.names();
      saved.learning = initial_trainer_.save();
    }
  });
  return problem().empty() ? std::optional(std::move(saved)) : std::nullopt;
}

void LiveAsset::finish(SteadyTime deadline) {
  guarded([&] {
    if (initial_trainer_.is_done(deadline)) take_first_model();
    if (monitor_) monitor_->finish();
    model_saver_.finish(models_, deadline);
  });
}

// ---- Readings and time

void LiveAsset::add_slot(std::string name) {
  if (!name.empty()) return slots_.add(std::move(name));
  log_warning(settings_.name +
              ": unknown tag names had crowded out its sensors, so it collects the names anew.");
  slots_ = {};
  probe_ = {};
  initial_trainer_.reset();
  if (monitor_) context_.expect(settings_.name, monitor_->model().known_names(), false);
}

void LiveAsset::take(const Readings& readings, SteadyTime now) {
  last_arrival_ = now;
  has_changed_ = true;
  guarded([&] { dispatch(readings); });
}

void LiveAsset::dispatch(Readings readings) {
  switch (state_) {
    case AssetState::kWatching:
    case AssetState::kRawChecks:
      slots_.map_to(monitor_->model(), readings);
      monitor_->push(readings, last_arrival_.value_or(SteadyTime()));
      if (!rebaselines_.all().empty()) finish_rebaseline();
      break;
    case AssetState::kLearning:
      if (maintenance_.covers_asset()) break;
      metrics_.count_learnt(initial_trainer_.add(readings));
      if (initial_trainer_.is_done()) take_first_model();
      break;
    case AssetState::kProbing:
      if (maintenance_.covers_asset()) break;
      probe_.add(readings);
      if (probe_.is_complete()) enter_raw_checks();
      break;
    case AssetState::kFailed:
      break;
  }
}

void LiveAsset::encode(const Readings& readings, std::string& out) {
  guarded([&] { slots_.encode(name(), readings, out); });
}

void LiveAsset::tick(SteadyTime now, bool is_input_drained) {
  guarded([&] {
    if (initial_trainer_.is_done()) take_first_model();
    if (!maintenance_.empty()) {
      const Model* model = state_ == AssetState::kWatching ? &monitor_->model() : nullptr;
      for (const auto& [release, summary] : maintenance_.end_expired(name(), context_.clock.wall(), model)) {
        apply_maintenance();
        context_.recorder.record_action(release, summary);
      }
    }
    if (adaptation_.collect()) take_candidate();
    model_saver_.poll(models_, now);
    if (monitor_ && is_input_drained) monitor_->flush_if_overdue(now);
  });
}

void LiveAsset::note_silence(Duration quiet, bool is_input_silent) {
  if (monitor_) guarded([&] { monitor_->note_silence(quiet, is_input_silent); });
}

// ---- Transitions

void LiveAsset::choose_state(ModelReason reason, const std::string& by) {
  model_saver_.save(models_);
  if (!problem().empty()) return enter_probing();
  if (const auto alert = std::exchange(no_model_alert_, std::nullopt))
    context_.recorder.clear(name(), *alert, "The damaged model has been replaced.");
  models_.in_service() ? enter_watching(reason, by) : enter_learning();
}

void LiveAsset::set_state(AssetState state) {
  state_ = state;
  if (state != AssetState::kLearning) initial_trainer_.reset();
  metrics_.set(GaugeId::kLearning, state == AssetState::kLearning ? 1 : 0);
  metrics_.set(GaugeId::kDamaged, problem().empty() ? 0 : 1);
}

void LiveAsset::enter_learning() {
  drop_monitor("The asset has no model, and is learning one.");
  set_state(AssetState::kLearning);
  context_.expect(name(), slots_.names(), true);
}

void LiveAsset::enter_watching(ModelReason reason, const std::string& by) {
  const Model& model = models_.in_service().model();
  Json record{{"asset", name()},
              {"reason", name_of(reason)},
              {"model", model.hash},
              {"provisional", model.provisional}};
  if (!by.empty()) record["by"] = by;
  if (state_ == AssetState::kWatching) record["previous"] = monitor_->model().hash;
  context_.recorder.record("model", record);

  set_state(AssetState::kWatching);
  use_model(models_.in_service().prepared);
  if (reason != ModelReason::kStart) {
    monitor_->restore_alerts();
    apply_maintenance();
    has_changed_ = true;
  }
  if (reason != ModelReason::kRebaseline) adaptation_.reset();
  const auto is_watched = [](const Sensor& sensor) { return sensor.role != Role::kRetired; };
  metrics_.set(GaugeId::kSensors, static_cast<double>(std::ranges::count_if(model.sensors, is_watched)));
  metrics_.set(GaugeId::kModelTime,
               model.provenance.timed ? to_seconds(model.provenance.to.time_since_epoch()) : 0);
  context_.expect(name(), model.known_names(), false);
}

void LiveAsset::enter_probing() {
  if (state_ == AssetState::kWatching) drop_monitor("The asset's model cannot be used.");
  set_state(monitor_ ? AssetState::kRawChecks : AssetState::kProbing);
  context_.expect(name(), slots_.names(), true);
  const std::string summary = fmt::format(
      "Its model cannot be used, so it is watched only for missing, stuck, absurd and silent data: {}. {}",
      problem(),
      failure_.empty() ? "Mend or replace the file and reload, or use `eigenwatch asset reload`."
                       : "Use `eigenwatch asset reload` to try the model again.");
  log_error(name() + ": " + summary);
  if (!no_model_alert_)
    no_model_alert_ =
        context_.recorder.raise({DaemonAlert::kNoModel}, name(), context_.clock.wall(), summary);
}

void LiveAsset::enter_raw_checks() {
  const SchemaProbe probe = std::exchange(probe_, {});
  use_model(std::make_shared<PreparedModel>(std::make_shared<Model>(probe.model_for(slots_.names()))));
  set_state(AssetState::kRawChecks);
  monitor_->restore_alerts();
  apply_maintenance();
  for (const Batch::Entry& entry : probe.readings().entries) dispatch(probe.readings().readings(entry));
}

void LiveAsset::use_model(const std::shared_ptr<const PreparedModel>& model) {
  slots_.forget_model();
  if (monitor_) return monitor_->adopt(model);
  const auto learn_from = [this](const Sample& sample) {
    if (state_ == AssetState::kWatching && maintenance_.empty())
      adaptation_.observe(sample, monitor_->monitor(), last_arrival_.value_or(SteadyTime()));
  };
  monitor_.emplace(LiveMonitor::Parts{settings_, context_, metrics_, recovery_, learn_from}, model);
}

void LiveAsset::drop_monitor(const std::string& reason) {
  monitor_.reset();
  probe_ = {};
  adaptation_.reset();
  rebaselines_ = {};
  recovery_.clear_alerts(reason);
}

// ---- Models that it puts in service by itself

void LiveAsset::take_first_model() {
  const auto [model, waiting] = initial_trainer_.take_result();
  if (model) {
    models_.install(model, true);
    choose_state(ModelReason::kLearnt, "");
    log_info(fmt::format("{}: learnt provisional model {}, and is now watched.", name(),
                         short_hash(model.model().hash)));
  }
  for (const Batch::Entry& entry : waiting.entries) dispatch(waiting.readings(entry));
}

void LiveAsset::take_candidate() {
  has_changed_ = true;
  if (!adaptation_.may_promote()) return;
  models_.install(adaptation_.candidate()->model, false);
  choose_state(ModelReason::kAutomatic, "");
}

void LiveAsset::finish_rebaseline() {
  const auto result = rebaselines_.finished(monitor_->monitor().rebaselining());
  if (!result) return;
  models_.install(rebaselined(monitor_->model(), result->sensor, result->shift), true);
  choose_state(ModelReason::kRebaseline, result->by);
  adaptation_.follow_rebaseline(result->sensor, result->shift);
}

// ---- What operators ask for

void LiveAsset::reconfigure(AssetSettings settings, ModelCache& cache, std::optional<ModelManager> opened) {
  const bool had_model_file = std::exchange(settings_, std::move(settings)).model.has_value();
  guarded([&] {
    if (monitor_) monitor_->apply_settings();
    initial_trainer_.apply_settings();
    bool has_new_models = !std::exchange(failure_, {}).empty();
    if (!models_.in_service()) {
      has_new_models |= opened.has_value();
      if (opened) models_ = std::move(*opened);
    } else if (settings_.model) {
      try {
        has_new_models |= models_.install_configured(cache.load(name(), *settings_.model));
      } catch (const Error& error) {
        const std::string summary = fmt::format("{}. The asset goes on as before.", error.what());
        log_error(summary);
        context_.recorder.record("model_refused", {{"asset", name()}, {"summary", summary}});
      }
    } else if (had_model_file) {
      models_.forget_all();
      has_new_models = true;
    }
    if (has_new_models) choose_state(ModelReason::kReload, "SIGHUP");
  });
}

void LiveAsset::replace_models(ModelManager models, ModelReason reason, const std::string& by) {
  models_ = std::move(models);
  models_.mark_unsaved();  // a write of the older lineage may have been waiting, and come later
  failure_.clear();
  guarded([&] { choose_state(reason, by); });
}

void LiveAsset::save_models_again() {
  models_.mark_unsaved();
  guarded([&] { model_saver_.save(models_); });
}

void LiveAsset::set_maintenance(Maintenance maintenance) {
  maintenance_ = std::move(maintenance);
  guarded([&] { apply_maintenance(); });
}

void LiveAsset::apply_maintenance() {
  metrics_.set(GaugeId::kMaintenance, maintenance_.covers_asset() ? 1 : 0);
  metrics_.set(GaugeId::kSensorsMaintained, static_cast<double>(maintenance_.sensor_count()));
  if (monitor_) monitor_->apply(maintenance_);
}

void LiveAsset::accept_as_normal(std::size_t samples, std::optional<std::size_t> sensor) {
  guarded([&] { adaptation_.accept(samples, sensor); });
}

void LiveAsset::begin_rebaseline(const Checkpoint::Rebaseline& request) {
  rebaselines_.add(request);
  guarded([&] { monitor_->begin_rebaseline(request.sensor); });
}

}  // namespace eigenwatch
