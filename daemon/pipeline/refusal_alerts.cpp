#include "daemon/pipeline/refusal_alerts.h"

#include <algorithm>

namespace eigenwatch {

void RefusalAlerts::restore(const AlertIndex& alerts, const std::vector<std::string>& inputs) {
  for (const std::string& input : inputs) {
    if (const std::optional<std::string> id = alerts.of(input).id_of(DaemonAlert::kRefused))
      alerts_[input] = *id;
  }
}

void RefusalAlerts::update(const InputRefusals& refusals) {
  std::string problem;
  for (const auto& [input, refusal] : refusals) {
    if (refusal.empty()) {
      if (const auto alert = alerts_.extract(input))
        recorder_.clear(input, alert.mapped(), "The broker accepts all of the input's subscriptions.");
      continue;
    }
    problem = input + " refuses a subscription";
    if (!alerts_.contains(input))
      alerts_[input] = recorder_.raise({DaemonAlert::kRefused}, input, clock_.wall(), refusal);
  }
  const std::scoped_lock lock(mutex_);
  problem_ = std::move(problem);
}

void RefusalAlerts::keep_only(const std::vector<std::string>& inputs) {
  std::erase_if(alerts_, [&](const auto& alert) { return std::ranges::count(inputs, alert.first) == 0; });
}

std::string RefusalAlerts::problem() const {
  const std::scoped_lock lock(mutex_);
  return problem_;
}

}  // namespace eigenwatch
