#include "daemon/pipeline/staleness_monitor.h"

#include "core/text.h"

namespace eigenwatch {
namespace {

// Gateways take a while to find a daemon that has just started.
constexpr std::chrono::minutes kGraceAtStart(5);

}  // namespace

StalenessMonitor::StalenessMonitor(const LiveAssets& assets, std::vector<std::string> inputs,
                                   AuditRecorder& recorder, const AlertIndex& alert_index,
                                   const std::string& all)
    : assets_(assets),
      recorder_(recorder),
      all_{all, steady_now(), alert_index.asset_alerts(all).id_of(DaemonAlert::kUnheard)} {
  configure(std::move(inputs), alert_index);
  if (std::ranges::count(of_inputs_, all, &Subject::name) > 0) all_.alert.reset();  // it is that input's
  // The assets of an input that was dead are still its own, and are told of by its alert.
  for (std::size_t input = 0; input < of_inputs_.size(); ++input) {
    for (const AlertIndex::OpenAlert& alert : alert_index.asset_alerts(of_inputs_[input].name).open_alerts) {
      const std::set<std::string> fed(alert.resume_state.fed.begin(), alert.resume_state.fed.end());
      for (std::size_t asset = 0; asset < of_assets_.size(); ++asset) {
        if (fed.contains(of_assets_[asset].name)) expect_on(asset, input);
      }
    }
  }
}

void StalenessMonitor::expect_on(std::size_t asset, std::size_t input) {
  if (of_assets_[asset].input) return;
  of_assets_[asset].input = input;
  ++of_inputs_[input].assets;
}

void StalenessMonitor::configure(std::vector<std::string> inputs, const AlertIndex& alert_index) {
  const std::vector<Subject> old_inputs = std::exchange(of_inputs_, {});
  std::map<std::string, Subject> old_assets;
  for (Subject& asset : std::exchange(of_assets_, {})) old_assets[asset.name] = asset;
  const auto fresh = [&](const std::string& name) {
    return Subject{name, steady_now(), alert_index.asset_alerts(name).id_of(DaemonAlert::kUnheard)};
  };
  for (const std::string& name : inputs) {
    const auto known = std::ranges::find(old_inputs, name, &Subject::name);
    of_inputs_.emplace_back(known == old_inputs.end() ? fresh(name) : *known).assets = 0;
  }
  for (const auto& asset : assets_) {
    const auto known = old_assets.find(asset->settings().name);
    Subject& subject =
        of_assets_.emplace_back(known == old_assets.end() ? fresh(asset->settings().name) : known->second);
    if (!subject.input) continue;
    const auto way = std::ranges::find(inputs, old_inputs[*std::exchange(subject.input, std::nullopt)].name);
    if (way != inputs.end()) ++of_inputs_[subject.input.emplace(way - inputs.begin())].assets;
  }
}

void StalenessMonitor::raise(Subject& subject, std::string summary) {
  ResumeState daemon_alert{DaemonAlert::kUnheard};
  for (const Subject& asset : of_assets_) {
    if (subject.assets > 0 && asset.input && &of_inputs_[*asset.input] == &subject)
      daemon_alert.fed.push_back(asset.name);
  }
  subject.alert = recorder_.raise(std::move(daemon_alert), subject.name,
                                  wall_now() - (steady_now() - subject.heard), std::move(summary));
}

void StalenessMonitor::clear(Subject& subject, std::string reason) {
  recorder_.close(subject.name, *std::exchange(subject.alert, std::nullopt), std::move(reason));
}

void StalenessMonitor::heard(std::size_t asset, std::size_t input, SteadyTime now) {
  Subject& sender = of_assets_[asset];
  Subject& way = of_inputs_[input];
  if (sender.input != input) {
    if (sender.input) --of_inputs_[*sender.input].assets;
    sender.input = input;
    ++way.assets;
  } else {
    sender.longest_pause = std::max(sender.longest_pause, now - sender.heard);
  }
  any_heard_ = true;
  if (all_.alert || way.alert) {
    // The others get their full time to come back before they count as silent on their own.
    for (Subject& other : of_assets_) {
      if (other.input == input || !other.input) other.heard = now;
    }
    clear(all_.alert ? all_ : way);
  }
  if (sender.alert) clear(sender);
  sender.heard = way.heard = now;
}

void StalenessMonitor::excuse(SteadyTime now) {
  for (std::vector<Subject>* subjects : {&of_assets_, &of_inputs_}) {
    for (Subject& subject : *subjects) subject.heard = now;
  }
}

void StalenessMonitor::check_unheard(std::size_t asset, Duration quiet) {
  Subject& subject = any_heard_ || assets_.size() == 1 ? of_assets_[asset] : all_;
  if (&subject == &all_ && std::ranges::any_of(of_inputs_, [&](const Subject& input) {
        return input.alert && input.name == all_.name;
      }))
    return;
  if (subject.alert || (quiet <= kGraceAtStart && !assets_[asset]->settings().silence)) return;
  // An alert from before a restart may have told of it already.
  if (of_assets_[asset].alert || assets_[asset]->is_known_silent()) return;
  raise(subject, fmt::format("No usable data since the daemon started, for {}.", format_duration(quiet)));
}

// Nobody waits for data from an asset that is out for maintenance, nor from an input that feeds only such.
void StalenessMonitor::excuse_maintenance(SteadyTime now) {
  std::vector<std::size_t> paused_on(of_inputs_.size());
  std::size_t paused = 0;
  for (std::size_t i = 0; i < assets_.size(); ++i) {
    if (!assets_[i]->is_paused()) continue;
    ++paused;
    if (of_assets_[i].input) ++paused_on[*of_assets_[i].input];
    of_assets_[i].heard = now;
    if (of_assets_[i].alert) clear(of_assets_[i], "The asset is out for maintenance.");
  }
  for (std::size_t i = 0; i < of_inputs_.size(); ++i) {
    if (of_inputs_[i].alert && paused_on[i] > 0 && paused_on[i] == of_inputs_[i].assets)
      clear(of_inputs_[i], "Its assets are out for maintenance.");
  }
  if (all_.alert && paused == assets_.size()) clear(all_, "All assets are out for maintenance.");
}

void StalenessMonitor::check(SteadyTime now) {
  excuse_maintenance(now);
  for (std::size_t i = 0; i < assets_.size(); ++i) {
    Subject& asset = of_assets_[i];
    // With no model to give its period, only its own pauses show what is long.
    const Duration limit =
        assets_[i]->silence_limit().value_or(std::max<Duration>(kGraceAtStart, 10 * asset.longest_pause));
    const Duration quiet = now - asset.heard;
    if (limit == Duration::zero() || quiet <= limit) continue;
    if (!asset.input) {
      check_unheard(i, quiet);
      continue;
    }
    Subject& input = of_inputs_[*asset.input];
    const bool dead_input = input.assets > 1 && now - input.heard > limit / 2;
    if (dead_input && !input.alert) {
      raise(input, fmt::format("No data on this input for {}. It feeds {}.",
                               format_duration(now - input.heard), count_of(input.assets, "asset")));
    }
    if (input.alert) continue;
    assets_[i]->note_silence(quiet, false);
    if (assets_[i]->model() == nullptr && !asset.alert)
      raise(asset, fmt::format("No data for {}.", format_duration(quiet)));
  }
  for (std::size_t i = 0; i < assets_.size(); ++i) {
    if (of_assets_[i].input && of_inputs_[*of_assets_[i].input].alert) assets_[i]->note_silence({}, true);
  }
}

}  // namespace eigenwatch
