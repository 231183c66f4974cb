#include <set>

#include "daemon/pipeline/staleness_monitor.h"

#include "core/text.h"

namespace eigenwatch {
namespace {

// Gateways take a while to find a daemon that has just started.
constexpr std::chrono::minutes kGraceAtStart(5);

std::optional<Duration> silence_limit_of(const LiveAsset& asset) {
  return asset.monitor() != nullptr ? asset.monitor()->monitor().silence_limit() : asset.settings().silence;
}

}  // namespace

StalenessMonitor::StalenessMonitor(const LiveAssets& assets, const std::vector<std::string>& inputs,
                                   const AssetContext& context, const AlertIndex& alerts,
                                   const std::string& all_inputs)
    : assets_(assets),
      context_(context),
      all_{all_inputs, context.clock.steady(), alerts.of(all_inputs).id_of(DaemonAlert::kNoData)} {
  configure(inputs, alerts);
  if (std::ranges::count(inputs, all_inputs) > 0) all_.alert.reset();  // the alert is that input's
  // After a handover, an asset that has had data is known to get it by its feed.
  for (std::size_t asset = 0; asset < assets.size() && context.start_reason == StartReason::kHandover;
       ++asset) {
    const LiveMonitor* monitor = assets[asset]->monitor();
    if (monitor != nullptr && monitor->monitor().last_time()) expect_on(asset, 0);
  }
  // The assets of an input that was silent before the restart stay covered by its alert.
  for (std::size_t input = 0; input < of_inputs_.size(); ++input) {
    for (const AlertIndex::OpenAlert& alert : alerts.of(of_inputs_[input].name).open_alerts) {
      const std::set<std::string> fed(alert.resume.fed_assets.begin(), alert.resume.fed_assets.end());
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

void StalenessMonitor::configure(const std::vector<std::string>& inputs, const AlertIndex& alerts) {
  const std::vector<Subject> old_inputs = std::exchange(of_inputs_, {});
  std::map<std::string, Subject> old_assets;
  for (Subject& asset : std::exchange(of_assets_, {})) old_assets[asset.name] = asset;
  const auto fresh = [&](const std::string& name) {
    return Subject{name, context_.clock.steady(), alerts.of(name).id_of(DaemonAlert::kNoData)};
  };
  for (const std::string& name : inputs) {
    const auto known = std::ranges::find(old_inputs, name, &Subject::name);
    of_inputs_.emplace_back(known == old_inputs.end() ? fresh(name) : *known).assets = 0;
  }
  for (const auto& asset : assets_) {
    const auto known = old_assets.find(asset->name());
    Subject& subject =
        of_assets_.emplace_back(known == old_assets.end() ? fresh(asset->name()) : known->second);
    if (!subject.input) continue;
    const auto source =
        std::ranges::find(inputs, old_inputs[*std::exchange(subject.input, std::nullopt)].name);
    if (source != inputs.end()) ++of_inputs_[subject.input.emplace(source - inputs.begin())].assets;
  }
}

void StalenessMonitor::raise(Subject& subject, std::string summary) {
  ResumeState resume{DaemonAlert::kNoData};
  for (const Subject& asset : of_assets_) {
    if (subject.assets > 0 && asset.input && &of_inputs_[*asset.input] == &subject)
      resume.fed_assets.push_back(asset.name);
  }
  subject.alert = context_.recorder.raise(
      std::move(resume), subject.name, context_.clock.wall() - (context_.clock.steady() - subject.last_data),
      std::move(summary));
}

void StalenessMonitor::clear(Subject& subject, std::string reason) {
  context_.recorder.clear(subject.name, *std::exchange(subject.alert, std::nullopt), std::move(reason));
}

void StalenessMonitor::note_data(std::size_t asset, std::size_t input, SteadyTime now) {
  Subject& sender = of_assets_[asset];
  Subject& source = of_inputs_[input];
  if (sender.input != input) {
    if (sender.input) --of_inputs_[*sender.input].assets;
    sender.input = input;
    ++source.assets;
  } else {
    sender.longest_pause = std::max(sender.longest_pause, now - sender.last_data);
  }
  has_had_data_ = true;
  if (all_.alert || source.alert) {
    // The others get their full time to come back before they count as silent on their own.
    for (Subject& other : of_assets_) {
      if (other.input == input || !other.input) other.last_data = now;
    }
    clear(all_.alert ? all_ : source);
  }
  if (sender.alert) clear(sender);
  sender.last_data = source.last_data = now;
}

void StalenessMonitor::restart_timers(SteadyTime now) {
  for (std::vector<Subject>* subjects : {&of_assets_, &of_inputs_}) {
    for (Subject& subject : *subjects) subject.last_data = now;
  }
}

void StalenessMonitor::check_never_seen(std::size_t asset, Duration quiet) {
  Subject& subject = has_had_data_ || assets_.size() == 1 ? of_assets_[asset] : all_;
  if (&subject == &all_ && std::ranges::any_of(of_inputs_, [&](const Subject& input) {
        return input.alert && input.name == all_.name;
      }))
    return;
  if (subject.alert || (quiet <= kGraceAtStart && !assets_[asset]->settings().silence)) return;
  // An alert from before a restart may cover it already.
  const LiveMonitor* monitor = assets_[asset]->monitor();
  if (of_assets_[asset].alert || (monitor != nullptr && monitor->monitor().is_silent())) return;
  raise(subject, fmt::format("No usable data since the daemon started, for {}.", format_duration(quiet)));
}

// Nobody waits for data from an asset that is out for maintenance, nor from an input that feeds only such.
void StalenessMonitor::skip_maintenance(SteadyTime now) {
  std::vector<std::size_t> paused_on(of_inputs_.size());
  std::size_t paused = 0;
  for (std::size_t i = 0; i < assets_.size(); ++i) {
    if (!assets_[i]->maintenance().covers_asset()) continue;
    ++paused;
    if (of_assets_[i].input) ++paused_on[*of_assets_[i].input];
    of_assets_[i].last_data = now;
    if (of_assets_[i].alert) clear(of_assets_[i], "The asset is out for maintenance.");
  }
  for (std::size_t i = 0; i < of_inputs_.size(); ++i) {
    if (of_inputs_[i].alert && paused_on[i] > 0 && paused_on[i] == of_inputs_[i].assets)
      clear(of_inputs_[i], "Its assets are out for maintenance.");
  }
  if (all_.alert && paused == assets_.size()) clear(all_, "All assets are out for maintenance.");
}

void StalenessMonitor::check(SteadyTime now) {
  skip_maintenance(now);
  for (std::size_t i = 0; i < assets_.size(); ++i) {
    Subject& asset = of_assets_[i];
    // With no model to give its period, only its own pauses show what is long.
    const Duration limit =
        silence_limit_of(*assets_[i]).value_or(std::max<Duration>(kGraceAtStart, 10 * asset.longest_pause));
    const Duration quiet = now - asset.last_data;
    if (limit == Duration::zero() || quiet <= limit) continue;
    if (!asset.input) {
      check_never_seen(i, quiet);
      continue;
    }
    Subject& input = of_inputs_[*asset.input];
    const bool dead_input = input.assets > 1 && now - input.last_data > limit / 2;
    if (dead_input && !input.alert) {
      raise(input, fmt::format("No data on this input for {}. It feeds {}.",
                               format_duration(now - input.last_data), count_of(input.assets, "asset")));
    }
    if (input.alert) continue;
    assets_[i]->note_silence(quiet, false);
    if (assets_[i]->monitor() == nullptr && !asset.alert)
      raise(asset, fmt::format("No data for {}.", format_duration(quiet)));
  }
  for (std::size_t i = 0; i < assets_.size(); ++i) {
    if (of_assets_[i].input && of_inputs_[*of_assets_[i].input].alert) assets_[i]->note_silence({}, true);
  }
}

}  // namespace eigenwatch
