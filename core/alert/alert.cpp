#include "core/alert/alert.h"

namespace eigenwatch {

SensorSet Alert::sensors() const {
  if (const auto* fault = as<SensorFault>()) return {fault->sensor};
  if (const auto* fault = as<DataFault>()) return fault->sensors;
  if (const auto* moved = as<ConstantMoved>()) return {moved->sensor};
  if (const auto* unknown = as<UnknownMode>()) return {unknown->sensor};
  SensorSet result;
  if (const auto* asset = as<AssetChange>()) {
    for (const Effect& effect : asset->effects) result.push_back(effect.sensor);
  }
  return result;
}

Cause Alert::cause() const {
  if (as<SensorFault>() != nullptr) return Cause::kSensor;
  if (const auto* fault = as<DataFault>()) {
    const bool is_instrument =
        fault->fault == Fault::kStuck && fault->sensors.size() == 1 && !fault->is_stale;
    return is_instrument ? Cause::kSensor : Cause::kData;
  }
  if (const auto* asset = as<AssetChange>()) return asset->is_regime ? Cause::kRegime : Cause::kProcess;
  if (as<ConstantMoved>() != nullptr)
    return severity == Severity::kAdvisory ? Cause::kRegime : Cause::kProcess;
  return as<UnknownMode>() != nullptr ? Cause::kRegime : Cause::kData;
}

}  // namespace eigenwatch
