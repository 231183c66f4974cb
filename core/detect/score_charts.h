#pragma once

#include <array>
#include <cstddef>

#include "core/residual/views.h"

namespace eigenwatch {

// The moving average of every channel, in units of its limit.
struct Evidence {
  std::array<Floats, kSensorChannels.size()> sensor;
  std::array<float, kAssetChannels.size()> asset{};

  Evidence() = default;
  explicit Evidence(std::size_t width) { sensor.fill(Floats(width)); }

  // The strongest evidence against one sensor.
  [[nodiscard]] float against(std::size_t index) const;
  void forget(std::size_t index);
};

// 1 for each sensor that is checked against the others, else 0.
Floats checked_sensors(const std::vector<Sensor>& sensors);

// Widens the limits of sensors when a related one is retired, as scoring does while one is absent.
void widen_for_loss(const Views& before, const Views& after, Limits& limits);

// The EWMA control charts behind the sample score, with one mode's limits. Immutable.
class ScoreCharts {
 public:
  // Calibration needs the uncapped averages. In service they are `capped`, so that no single sample fills one
  // and none stays over its limit long after the fault has gone.
  ScoreCharts(const Limits& limits, std::size_t related_sensors, bool capped);
  ScoreCharts(ScoreCharts&&) = default;
  ScoreCharts(const ScoreCharts&) = delete;

  // Adds a sample's residuals to the evidence and returns the score: the largest channel, where 1 is the
  // limit. Only the sensors with 1 in `counted` contribute to the score.
  float weigh(const ViewResiduals& residuals, const float* counted, Evidence& evidence) const;

 private:
  struct SensorChannel {
    Floats centre;
    Floats bound;
    Floats per_bound;
    Floats lone_bound;
  };
  struct AssetChannel {
    float centre;
    float per_untrusted;  // each untrusted sensor is given its usual share of the distance
    float clip;
    float per_bound;
  };

  [[nodiscard]] float weigh_asset(const ViewResiduals& residuals, Evidence& evidence) const;

  std::array<Floats, kViews> clip_;
  std::array<SensorChannel, kSensorChannels.size()> sensor_;
  std::array<kernels::Average, kSensorChannels.size()> averages_{};  // point into `sensor_` and `clip_`
  std::array<AssetChannel, kAssetChannels.size()> asset_{};
  bool capped_;
};

}  // namespace eigenwatch
