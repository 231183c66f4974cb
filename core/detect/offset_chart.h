#pragma once

#include <optional>
#include <vector>

#include "core/residual/chart_models.h"
#include "core/residual/window_filter.h"

namespace eigenwatch {

// A control chart of every sensor's offset from the others, at one time scale. Vectors and offsets are in
// standard deviations.
class OffsetChart {
 public:
  struct State {
    WindowFilter::State filter;
    Floats variance;  // each residual's recent variance, as a multiple of the trained one
    Floats pending;   // enters `variance` one step late, so that a fault does not widen its own limit
    std::vector<SampleNumber> trusted_from;  // earlier windows contain faulty readings
    float widening = 1;
  };

  // Both must outlive this.
  OffsetChart(const ChartModel& model, const Views& views);

  // See WindowFilter::add. Returns whether there is a new window to evaluate.
  bool add(const float* sum, int samples, SampleNumber first) {
    return filter_.add(sum, samples, first) && filter_.is_ready();
  }
  void restart() { filter_.restart(); }
  void rebase(const Floats& shift) { filter_.rebase(shift); }

  // Discards the sensor's readings before this sample as evidence.
  void distrust(std::size_t sensor, SampleNumber before);

  // Solves the newest window, without `faulty` sensors and those that are distrusted in it.
  // `ageing` widens the limits of a chart that compares with training.
  void evaluate(const SensorSet& faulty, float ageing);

  // Whether the window that was just added is one for learn_variance().
  [[nodiscard]] bool is_variance_due() const;

  // Call right after evaluate().
  void learn_variance();

  // The results of the last evaluate().
  [[nodiscard]] const Floats& window() const { return window_; }
  [[nodiscard]] const SensorSet& excluded() const { return excluded_; }
  [[nodiscard]] float peak() const { return peak_; }  // the largest unscaled score, excluded sensors' too

  // The recent average, and what the chart compares it with.
  [[nodiscard]] Floats recent() const;
  [[nodiscard]] Floats reference() const;

  // Solves any vector under this chart's relations and limits.
  void solve(const Floats& vector, const SensorSet& excluded);
  void solve(const Floats& vector, const Floats& reference, const SensorSet& excluded);

  // The functions below give the results of the last solve().

  // The trusted sensor whose failure would explain most.
  [[nodiscard]] std::optional<std::size_t> worst() const;

  [[nodiscard]] const Residuals& residuals() const { return residuals_; }
  [[nodiscard]] float residual(std::size_t sensor) const { return residuals_.standardized[sensor]; }
  [[nodiscard]] float offset(std::size_t sensor) const {
    return residual(sensor) * solver_.deviation(sensor);
  }

  // How far the other sensors widen this one's limit.
  [[nodiscard]] float scale(std::size_t sensor) const;

  // The offset over its limit, with its sign; and the same without the scale.
  [[nodiscard]] float score(std::size_t sensor) const { return unscaled_score(sensor) / scale(sensor); }
  [[nodiscard]] float unscaled_score(std::size_t sensor) const {
    return residual(sensor) * per_limit_[sensor] / widening_;
  }

  // The offset that scores 1, without the scale.
  [[nodiscard]] float limit(std::size_t sensor) const {
    return solver_.deviation(sensor) * widening_ / per_limit_[sensor];
  }

  [[nodiscard]] Chart kind() const { return model_->chart; }
  [[nodiscard]] const ChartModel& model() const { return *model_; }
  [[nodiscard]] const WindowFilter& filter() const { return filter_; }

  [[nodiscard]] State state() const {
    return {filter_.state(), variance_, pending_, trusted_from_, widening_};
  }

  // Throws an Error if `saved` is of another window or width.
  void restore(State saved);

 private:
  [[nodiscard]] int blocks_between_variances() const;
  void set_limits();

  const ChartModel* model_;
  const Views* views_;
  WindowFilter filter_;
  Floats variance_;
  Floats pending_;
  std::vector<SampleNumber> trusted_from_;
  SampleNumber all_trusted_from_ = 0;

  Floats per_limit_;
  float widening_ = 1;
  float peak_ = 0;
  Floats window_;
  SensorSet excluded_;
  Reconstruction solver_;
  Residuals residuals_;
  SensorSet solved_without_;
  Floats difference_;
};

}  // namespace eigenwatch
