#include "daemon/silence_watch.h"

#include <fmt/core.h>

#include "core/text.h"

namespace eigenwatch {
namespace {

// Gateways take a while to find a daemon that has just started.
constexpr std::chrono::minutes kGraceAtStart(5);

}  // namespace

SilenceWatch::SilenceWatch(std::deque<LiveAsset>& assets, std::vector<std::string> inputs, Herald& herald)
    : assets_(assets), herald_(herald) {
  for (const LiveAsset& asset : assets) of_assets_.push_back({asset.settings().name, steady_now()});
  for (std::string& input : inputs) of_inputs_.push_back({std::move(input), steady_now()});
  all_ = {"all inputs", steady_now()};
}

void SilenceWatch::raise(Subject& subject, std::string summary) {
  const Time now = wall_now();
  const Time onset = std::chrono::floor<std::chrono::milliseconds>(now - (steady_now() - subject.heard));
  subject.alert = {.id = alert_id(subject.name, onset, "unheard"),
                   .asset = subject.name,
                   .time = now,
                   .onset = onset,
                   .cause = Cause::kData,
                   .severity = Severity::kCritical,
                   .summary = std::move(summary)};
  herald_.announce(*subject.alert);
}

void SilenceWatch::clear(Subject& subject) {
  Event event = *std::exchange(subject.alert, std::nullopt);
  event.change = Change::kCleared;
  event.time = wall_now();
  event.summary = "Data is arriving.";
  herald_.announce(std::move(event));
}

void SilenceWatch::heard(std::size_t asset, std::size_t input, SteadyTime now) {
  Subject& sender = of_assets_[asset];
  Subject& way = of_inputs_[input];
  if (sender.input != input) {
    if (sender.input) --of_inputs_[*sender.input].assets;
    sender.input = input;
    ++way.assets;
    any_heard_ = true;
  }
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

void SilenceWatch::check(SteadyTime now) {
  for (std::size_t i = 0; i < assets_.size(); ++i) {
    Subject& asset = of_assets_[i];
    const Duration limit = assets_[i].silence_limit();
    const Duration quiet = now - asset.heard;
    if (limit == Duration::zero() || quiet <= limit) continue;
    if (!asset.input) {
      Subject& subject = any_heard_ || assets_.size() == 1 ? asset : all_;
      const bool overdue = quiet > kGraceAtStart || assets_[i].settings().silence;
      if (overdue && !subject.alert)
        raise(subject,
              fmt::format("No usable data since the daemon started, for {}.", format_duration(quiet)));
      continue;
    }
    Subject& input = of_inputs_[*asset.input];
    const bool dead_input = input.assets > 1 && now - input.heard > limit / 2;
    if (dead_input && !input.alert) {
      raise(input, fmt::format("No data on this input for {}. It feeds {}.",
                               format_duration(now - input.heard), count_of(input.assets, "asset")));
    }
    if (!input.alert) assets_[i].note_silence(quiet, false);
  }
  for (std::size_t i = 0; i < assets_.size(); ++i) {
    if (of_assets_[i].input && of_inputs_[*of_assets_[i].input].alert) assets_[i].note_silence({}, true);
  }
}

}  // namespace eigenwatch
