#pragma once

#include <algorithm>
#include <memory>
#include <span>
#include <vector>

#include "core/residual/views.h"

// The residual models of the offset charts, built from a model's ChartFits.
namespace eigenwatch {

// Where in the range of operation a local model applies.
struct Region {
  Floats centre;
  Precision precision;
  float penalty = 0;  // the part of its misfit that is the same for every sample

  Region(const Factor& rows, const Views& views);
};

// Finds the region that a sample belongs to. One faulty sensor does not change the choice.
class RegionFinder {
 public:
  // The regions must outlive this.
  explicit RegionFinder(std::vector<const Region*> regions);

  std::size_t find(const float* standardized, const SensorSet& excluded);

 private:
  std::vector<const Region*> regions_;
  std::vector<Reconstruction> solvers_;
  Floats centred_;
};

// One chart's residual model, ready for scoring. Immutable.
struct ChartModel {
  Chart chart;
  ChartWindow window;
  const Precision* precision;
  Floats centre;
  Floats spread;
  float limit = 0;         // in spreads
  float ageing_share = 1;  // of the limit; the rest guards against chance, which does not grow with age
  float per_distance = 1;

  std::unique_ptr<const Precision> own_precision;
  std::unique_ptr<const Region> region;

  // How much wider the limit is when the model has aged this much.
  [[nodiscard]] float widening(float ageing) const { return std::max(ageing * ageing_share, 1.0F); }
};

// The views must outlive these. Without a period, a sample is taken to be an hour.
std::vector<ChartModel> chart_models(std::span<const ChartFit> fits, const Views& views, Duration period);

// Real residuals are large when the whole plant is moving, or is far from its training data. Under a
// multivariate Student distribution, a sensor's spread grows by this factor with the others' distance.
float student_scale(float others_distance, std::size_t others);

// The size of each residual over its Student scale, where that is above 1. `out` has the views' width.
void student_sizes(const Residuals& residuals, const Views& views, float* out);

}  // namespace eigenwatch
