#include "daemon/asset/recovery.h"

#include <algorithm>

#include "core/monitor/state.h"

namespace eigenwatch {
namespace {

// A sender whose clock was set back looks like one that repeats old samples. This bounds what it can lose.
constexpr std::chrono::minutes kTimeForRepeats(1);

bool needs_model(const Alert& alert) {
  return alert.as<DataFault>() == nullptr && alert.as<Silence>() == nullptr;
}

bool has_same_alerts(const MonitorState& state, const std::vector<AlertIndex::OpenAlert>& logged) {
  return state.alerts.alerts.size() == logged.size() &&
         std::ranges::all_of(logged, [&](const AlertIndex::OpenAlert& one) {
           return std::ranges::count(state.alerts.alerts, one.id(), &Alert::id) > 0;
         });
}

}  // namespace

Recovery::Recovery(std::string asset, AlertIndex::AssetAlerts logged, const AssetContext& context)
    : asset_(std::move(asset)), context_(context), logged_(std::move(logged)) {
  std::erase_if(logged_.open_alerts, [](const auto& alert) { return alert.resume.daemon_alert.has_value(); });
  set_last_sample(logged_.last_sample);
}

void Recovery::set_last_sample(std::optional<Time> time) {
  last_sample_ = time;
  if (context_.start_reason == StartReason::kAfterCrash) scored_until_ = time;
}

void Recovery::start_monitor(Monitor& monitor) const {
  if (logged_.last_sample) monitor.skip_to(logged_.next_sample, *logged_.last_sample);
  monitor.suppress_silence(logged_.last_sample.has_value());
}

void Recovery::restore_monitor(Monitor& monitor, MonitorState saved, std::uint64_t sequence) {
  const bool is_current = logged_.last_sequence <= sequence && has_same_alerts(saved, logged_.open_alerts);
  monitor.restore(std::move(saved));
  if (is_current) {
    logged_.open_alerts.clear();
  } else {
    monitor.skip_to(logged_.next_sample, logged_.last_sample.value_or(monitor.last_time().value_or(Time())));
  }
  // The gap since the checkpoint is the daemon's own downtime, and no silence of the asset.
  if (context_.start_reason != StartReason::kHandover) monitor.suppress_silence(true);
  set_last_sample(monitor.last_time());
}

void Recovery::restore_alerts(Monitor& monitor) {
  for (AlertIndex::OpenAlert& alert : std::exchange(logged_.open_alerts, {})) {
    const std::optional<AlertSnapshot>& snapshot = alert.resume.alert;
    if (snapshot && monitor.model().is_raw_checks_only() && needs_model(snapshot->alert)) {
      logged_.open_alerts.push_back(std::move(alert));
    } else if (!snapshot || !monitor.restore_alert(*snapshot)) {
      context_.recorder.clear(
          asset_, alert.id(),
          "It cannot be followed after the restart. If the fault lasts, it is raised anew.");
    }
  }
}

void Recovery::clear_alerts(const std::string& reason) {
  logged_.open_alerts.clear();
  context_.recorder.clear_monitor_alerts(asset_, reason);
}

bool Recovery::check_repeat(Time time, SteadyTime now) {
  repeats_end_ = std::min(repeats_end_, now + kTimeForRepeats);
  if (time > scored_until_ || now > repeats_end_) scored_until_.reset();
  return scored_until_.has_value();
}

}  // namespace eigenwatch
