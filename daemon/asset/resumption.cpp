// How a LiveAsset goes on after a restart: from its checkpoint, and from the later events, which win.
#include <algorithm>

#include "daemon/asset/live_asset.h"
#include "io/timestamp.h"

namespace eigenwatch {
namespace {

// Bounds what a sender whose clock was set back can lose, as if it were sending old data again.
constexpr std::chrono::minutes kTimeForResending(1);

bool needs_no_model(const Alert& alert) {
  return alert.as<DataFault>() != nullptr || alert.as<Silence>() != nullptr;
}

bool has_alerts_of(const MonitorState& state, const std::vector<AlertIndex::OpenAlert>& open_alerts) {
  return state.alerts.alerts.size() == open_alerts.size() &&
         std::ranges::all_of(open_alerts, [&](const AlertIndex::OpenAlert& one) {
           return std::ranges::count(state.alerts.alerts, one.id(), &Alert::id) > 0;
         });
}

}  // namespace

LiveAsset::LiveAsset(AssetSettings settings, ModelManager model_manager, const AssetContext& context,
                     std::optional<Checkpoint> checkpoint, const AlertIndex::AssetAlerts& asset_alerts)
    : settings_(std::move(settings)),
      context_(context),
      asset_metrics_{context.metrics(CounterId::kSamples, {settings_.name}),
                     context.metrics(CounterId::kAnomalous, {settings_.name}),
                     context.metrics(GaugeId::kScore, {settings_.name}),
                     context.metrics(GaugeId::kLastSample, {settings_.name}),
                     context.metrics.peak(settings_.name)},
      model_manager_(std::move(model_manager)),
      adaptation_(settings_, model_manager_, context.training_executor),
      damage_alert_(asset_alerts.id_of(DaemonAlert::kDamagedModel)),
      past_(asset_alerts) {
  for (const GaugeId level : {GaugeId::kAlerts, GaugeId::kDriftAngle, GaugeId::kDriftShift})
    context.metrics(level, {settings_.name});
  std::erase_if(past_.open_alerts, [](const AlertIndex::OpenAlert& alert) {
    return alert.resume_state.daemon_alert.has_value();
  });
  const bool learns = !model_manager_.in_service() && !model_manager_.is_damaged();
  if (learns && checkpoint && checkpoint->learning) slots_ = checkpoint->slots;
  follow_model_manager("start", "");

  if (learns && checkpoint && checkpoint->learning) restore_learning(std::move(*checkpoint->learning));
  if (monitor_ && checkpoint && checkpoint->watching && checkpoint->watching->model == model()->hash)
    restore(std::move(*checkpoint));
  if (monitor_) take_up_alerts();
  for (const auto& [sensor, order] : asset_alerts.maintenance)
    maintenance_[sensor] =
        order["until"].is_string() ? parse_time(order["until"].get<std::string>()) : std::nullopt;
  apply_maintenance();
  const std::optional<Time> last = monitor_ ? monitor_->last_time() : past_.last_sample;
  if (last) asset_metrics_.last_sample.Set(to_seconds(last->time_since_epoch()));
  if (context.before == StartReason::kCrash) judged_until_ = last;
}

void LiveAsset::restore(Checkpoint checkpoint) {
  Checkpoint::Watching& saved = *checkpoint.watching;
  const bool is_current =
      past_.last_sequence <= checkpoint.sequence && has_alerts_of(saved.monitor, past_.open_alerts);
  monitor_->restore(std::move(saved.monitor));
  aligner_->restore(std::move(saved.aligner));
  rebaselines_ = std::move(saved.rebaselines);
  trend_->restore(std::move(saved.recent), std::move(saved.overview), saved.stride);
  if (is_current) {
    past_.open_alerts.clear();
  } else {
    monitor_->skip_to(past_.next_sample, past_.last_sample.value_or(monitor_->last_time().value_or(Time())));
  }
  if (context_.before != StartReason::kHandover)
    monitor_->suppress_silence(true);  // it was the daemon that was away
  try {
    adaptation_.restore(std::move(checkpoint.adapting));
  } catch (const Error& error) {
    log_warning(fmt::format("{}: its candidate is dropped: {}", settings_.name, error.what()));
  }
  show_drift();
}

void LiveAsset::restore_learning(Checkpoint::Learning saved) {
  try {
    initial_trainer_.emplace(settings_, slots_, context_.training_executor).restore(std::move(saved));
  } catch (const Error& error) {
    initial_trainer_.reset();
    complain_of_learning(error);
  }
}

// Under the raw checks, an alert that only a model can judge goes on standing, and waits for one.
void LiveAsset::take_up_alerts() {
  for (AlertIndex::OpenAlert& alert : std::exchange(past_.open_alerts, {})) {
    const std::optional<AlertSnapshot>& memory = alert.resume_state.alert;
    if (memory && model()->is_raw_checks_only() && !needs_no_model(memory->alert)) {
      past_.open_alerts.push_back(std::move(alert));
    } else if (!memory || !monitor_->restore_alert(*memory)) {
      context_.recorder.close(
          settings_.name, alert.id(),
          "It cannot be followed after the restart. If the fault lasts, it is raised anew.");
    }
  }
}

// A sender may start again from before the crash, and what has had its events must not have them twice.
bool LiveAsset::was_judged_before_crash(Time time) {
  resending_ends_ = std::min(resending_ends_, last_arrival_ + kTimeForResending);
  if (time > judged_until_ || last_arrival_ > resending_ends_) judged_until_.reset();
  return judged_until_.has_value();
}

Checkpoint LiveAsset::checkpoint(SteadyTime now) {
  changed_ = false;
  last_checkpoint_ = now;
  Checkpoint saved{.asset = settings_.name};
  if (monitor_) {
    saved.watching = {model()->hash,    monitor_->state(),  aligner_->state(), rebaselines_,
                      trend_->recent(), trend_->overview(), trend_->stride()};
    saved.adapting = adaptation_.save();
  } else if (initial_trainer_) {
    saved.slots = slots_;
    saved.learning = initial_trainer_->save();
  }
  return saved;
}

}  // namespace eigenwatch
