#include "core/model/raw_checks_model.h"

#include "core/tuning.h"

namespace eigenwatch {

Model raw_checks_model(const std::vector<std::string>& names, const std::vector<bool>& varies,
                       Duration period) {
  const Index size = std::ssize(names);
  Model model{.period = period, .fast_step = period * 3 / 5};
  Mode& mode = model.modes.emplace_back();
  for (std::size_t i = 0; i < names.size(); ++i) {
    model.sensors.push_back({.name = names[i],
                             .role = varies[i] ? Role::kUnmodelled : Role::kSwitch,
                             .missing_limit = tuning::kMissingWithoutModel});
    mode.profiles.push_back({.still_limit = tuning::kStillWithoutModel, .rests_at = 0});
  }
  Factor flat(size);
  flat.add(Rows::Zero(2, size));
  const Vector zeros = Vector::Zero(size);
  const Vector ones = Vector::Ones(size);
  mode.pca = standardization(flat);
  mode.pca_statistics_limits = {kNoValue, kNoValue};
  mode.relationships = {zeros, Matrix::Zero(size, kLags), zeros, {flat, flat, flat}};
  mode.limits.clip.fill(ones);
  mode.limits.sensor.fill({zeros, ones});
  mode.limits.asset = {Vector::Zero(kAssetChannels.size()), Vector::Ones(kAssetChannels.size())};
  return model;
}

}  // namespace eigenwatch
