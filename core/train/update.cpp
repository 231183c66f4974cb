#include "core/train/update.h"

#include <algorithm>
#include <cmath>

#include "core/error.h"
#include "core/residual/views.h"
#include "core/statistics.h"
#include "core/text.h"
#include "core/train/clustering.h"

namespace eigenwatch {
namespace {

constexpr std::size_t kMostModes = 32;

// The typical row's distance from a mode, where 1 is the limit for a single sample.
double typical_distance(const TrainingSet& set, const Mode& mode) {
  const Views views(mode.relationships);
  Reconstruction reconstruction(views.precision[kLevel]);
  Floats sample(views.width());
  std::vector<float> distances;
  for (Index row = 0; row < set.rows(); row += 1 + set.rows() / 1000) {
    views.standardize({set.values.row(row).data(), views.size()}, sample.data());
    distances.push_back(reconstruction.solve(sample.data(), {}).distance);
  }
  return median(std::move(distances)) / mode.limits.distance_clip[kLevel];
}

}  // namespace

void adopt(const Model& prior, Model& model) {
  const bool known = model.period > Duration::zero() && prior.period > Duration::zero();
  if (known && std::abs(to_seconds(model.period) / to_seconds(prior.period) - 1) > 0.25) {
    throw Error("these samples come every {}, but the model was fitted on one every {}",
                format_duration(model.period), format_duration(prior.period));
  }
  model.period = prior.period;
  model.fast_step = prior.fast_step;
  model.resampling = prior.resampling;
  model.modes = prior.modes;
  model.transition = prior.transition;
  model.provisional = prior.provisional;
}

Mode* mode_to_update(const TrainingSet& set, std::optional<double> label, Model& model) {
  if (label) {
    const auto found = std::ranges::find(model.modes, label, &Mode::label);
    return found == model.modes.end() ? nullptr : &*found;
  }
  std::vector<double> distances;
  for (const Mode& mode : model.modes) distances.push_back(typical_distance(set, mode));
  const auto nearest = std::ranges::min_element(distances);
  // Stretching one mode over two distant conditions would loosen its limits in both.
  if (*nearest > 1 && set.rows() >= least_mode_rows(set.columns()) && model.modes.size() < kMostModes) {
    model.notes.push_back(
        fmt::format("{} lie outside every known mode, and became a new one.", count_of(set.rows(), "row")));
    return nullptr;
  }
  return &model.modes[nearest - distances.begin()];
}

}  // namespace eigenwatch
