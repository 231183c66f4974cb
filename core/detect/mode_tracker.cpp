#include "core/detect/mode_tracker.h"

#include <algorithm>
#include <cmath>

#include "core/error.h"
#include "core/statistics.h"
#include "core/tuning.h"

namespace eigenwatch {

ModeTracker::ModeTracker(const PreparedModes& modes)
    : modes_(&modes), state_{.lead = std::vector<double>(modes.size())} {
  if (modes.size() == 1) return;
  for (const auto& mode : modes) solvers_.emplace_back(mode->views.precision[kLevel]);
  sample_ = way_ = rest_ = Floats(modes.front()->views.width());
}

std::optional<std::size_t> ModeTracker::labelled(double label) const {
  for (const auto& mode : *modes_) {
    if (mode->mode.label == label) return mode->index;
  }
  return std::nullopt;
}

void ModeTracker::switch_to(std::size_t mode) {
  std::ranges::fill(state_.lead, 0);
  state_ = {.current = mode, .lead = std::move(state_.lead), .arriving = true};
}

// Minus twice the log-likelihood.
double ModeTracker::misfit(std::size_t mode, std::span<const double> sample, const SensorSet& excluded) {
  const PreparedMode& prepared = *(*modes_)[mode];
  prepared.views.standardize(sample, sample_.data());
  const Residuals residuals = solvers_[mode].solve(sample_.data(), excluded);
  const double worst = worst_square(residuals, prepared.size(), excluded);
  return residuals.distance - std::max(worst - tuning::kMostFromOneSensor, 0.0) + prepared.log_volume;
}

bool ModeTracker::heads_for(std::size_t mode, std::span<const double> sample, const SensorSet& excluded) {
  const PreparedMode& from = *(*modes_)[state_.current];
  from.views.standardize(sample, sample_.data());
  from.views.standardize({(*modes_)[mode]->views.mean.data(), from.size()}, way_.data());
  for (std::size_t i = 0; i < way_.size(); ++i) {
    rest_[i] = sample_[i] - way_[i];
    if (std::isnan(rest_[i])) way_[i] = rest_[i];
  }
  const auto distance = [&](const Floats& point) -> double {
    return solvers_[state_.current].solve(point.data(), excluded).distance;
  };
  const double out = distance(sample_);
  const double whole = distance(way_);
  const double along = (out + whole - distance(rest_)) / 2;
  const double explained = square(along) / whole;
  return along > 0 && along < whole && explained > 4 &&
         out - explained < std::max(from.mode.limits.distance_clip[kLevel], 0.3 * out);
}

bool ModeTracker::choose(std::span<const double> sample, const SensorSet& excluded) {
  const double own = misfit(state_.current, sample, excluded);
  bool is_heading = false;
  for (std::size_t mode = 0; mode < state_.lead.size(); ++mode) {
    if (mode == state_.current) continue;
    state_.lead[mode] = std::max(state_.lead[mode] + own - misfit(mode, sample, excluded), 0.0);
    is_heading = is_heading || heads_for(mode, sample, excluded);
  }
  const auto best = std::ranges::max_element(state_.lead);
  if (*best > tuning::kLeadToSwitch) switch_to(best - state_.lead.begin());
  return is_heading;
}

bool ModeTracker::is_changing(float score, bool is_heading) {
  if (score > 1 && (is_heading || state_.arriving) &&
      state_.transition_samples < modes_->front()->model.transition) {
    ++state_.transition_samples;
    state_.settled = 0;
    return true;
  }
  if (++state_.settled >= tuning::kSettled) state_.arriving = false;
  if (state_.settled >= tuning::kSettled && score <= 1) {
    state_.transition_samples = 0;
    std::ranges::fill(state_.lead, 0);
  }
  return false;
}

void ModeTracker::restore(State saved) {
  if (saved.lead.size() != state_.lead.size() || saved.current >= saved.lead.size())
    throw Error("the saved mode belongs to another model");
  state_ = std::move(saved);
}

}  // namespace eigenwatch
