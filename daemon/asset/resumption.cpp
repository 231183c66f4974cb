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

bool has_alerts_of(const MonitorState& state, const std::vector<Ledger::Standing>& standing) {
  return state.alerts.alerts.size() == standing.size() &&
         std::ranges::all_of(standing, [&](const Ledger::Standing& one) {
           return std::ranges::count(state.alerts.alerts, one.id(), &Alert::id) > 0;
         });
}

}  // namespace

LiveAsset::LiveAsset(AssetSettings settings, ModelOffice office, const Services& services,
                     std::optional<Checkpoint> checkpoint, const Ledger::Account& account)
    : settings_(std::move(settings)),
      services_(services),
      meters_{services.metrics(Count::kSamples, {settings_.name}),
              services.metrics(Count::kAnomalous, {settings_.name}),
              services.metrics(Level::kScore, {settings_.name}),
              services.metrics(Level::kLastSample, {settings_.name}), services.metrics.peak(settings_.name)},
      office_(std::move(office)),
      adaptation_(settings_, office_, services.workshop),
      damage_alert_(account.id_of(Notice::kDamagedModel)),
      past_(account) {
  for (const Level level : {Level::kAlerts, Level::kDriftAngle, Level::kDriftShift})
    services.metrics(level, {settings_.name});
  std::erase_if(past_.standing,
                [](const Ledger::Standing& alert) { return alert.resumption.notice.has_value(); });
  const bool learns = !office_.in_service() && !office_.is_damaged();
  if (learns && checkpoint && checkpoint->learning) slots_ = checkpoint->slots;
  follow_office("start", "");

  if (learns && checkpoint && checkpoint->learning) restore_learning(std::move(*checkpoint->learning));
  if (monitor_ && checkpoint && checkpoint->watching && checkpoint->watching->model == model()->hash)
    restore(std::move(*checkpoint));
  if (monitor_) take_up_alerts();
  for (const auto& [sensor, order] : account.maintenance)
    maintenance_[sensor] =
        order["until"].is_string() ? parse_time(order["until"].get<std::string>()) : std::nullopt;
  apply_maintenance();
  const std::optional<Time> last = monitor_ ? monitor_->last_time() : past_.last_sample;
  if (last) meters_.last_sample.Set(to_seconds(last->time_since_epoch()));
  if (services.before == Before::kCrash) judged_until_ = last;
}

void LiveAsset::restore(Checkpoint checkpoint) {
  Checkpoint::Watching& saved = *checkpoint.watching;
  const bool is_current =
      past_.last_sequence <= checkpoint.sequence && has_alerts_of(saved.monitor, past_.standing);
  monitor_->restore(std::move(saved.monitor));
  aligner_->restore(std::move(saved.aligner));
  rebaselines_ = std::move(saved.rebaselines);
  trend_->restore(std::move(saved.recent), std::move(saved.overview), saved.stride);
  if (is_current) {
    past_.standing.clear();
  } else {
    monitor_->skip_to(past_.next_sample, past_.last_sample.value_or(monitor_->last_time().value_or(Time())));
  }
  if (services_.before != Before::kHandover)
    monitor_->excuse_silence(true);  // it was the daemon that was away
  try {
    adaptation_.restore(std::move(checkpoint.adapting));
  } catch (const Error& error) {
    log_warning(fmt::format("{}: its candidate is dropped: {}", settings_.name, error.what()));
  }
  show_drift();
}

void LiveAsset::restore_learning(Checkpoint::Learning saved) {
  try {
    learner_.emplace(settings_, slots_, services_.workshop).restore(std::move(saved));
  } catch (const Error& error) {
    learner_.reset();
    complain_of_learning(error);
  }
}

// Under the raw checks, an alert that only a model can judge goes on standing, and waits for one.
void LiveAsset::take_up_alerts() {
  for (Ledger::Standing& alert : std::exchange(past_.standing, {})) {
    const std::optional<Recollection>& memory = alert.resumption.alert;
    if (memory && model()->is_bare() && !needs_no_model(memory->alert)) {
      past_.standing.push_back(std::move(alert));
    } else if (!memory || !monitor_->recall(*memory)) {
      services_.scribe.close(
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
  } else if (learner_) {
    saved.slots = slots_;
    saved.learning = learner_->save();
  }
  return saved;
}

}  // namespace eigenwatch
