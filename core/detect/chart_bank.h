#pragma once

#include <optional>
#include <span>
#include <vector>

#include "core/detect/offset_chart.h"
#include "core/detect/prepared_mode.h"

namespace eigenwatch {

// The factor by which the model's age has widened the limits on averages. For a model without a period, the
// age is the number of samples `watched`.
float ageing(const Model& model, std::optional<Time> time, SampleNumber watched);

// One mode's offset charts, fed with the samples that the asset spends in that mode.
class ChartBank {
 public:
  struct State {
    std::vector<OffsetChart::State> charts;
    std::optional<Time> last_time;
    Floats last;              // the last sample, as the charts got it
    bool has_half = false;    // the charts take samples in pairs, and one is waiting
    std::size_t outlier = 0;  // a sensor whose jump is withheld while it may be a spike
    int outlier_samples = 0;
    std::size_t region = 0;
  };

  struct Input {
    Time time;
    SampleNumber number = 0;
    const float* standardized = nullptr;
    bool is_complete = true;  // has no NaN
    std::optional<std::size_t> jumped;
    bool needs_instant_chart = false;  // the instant chart is evaluated only if this is set
    bool is_normal = true;             // whether the charts may learn from the sample
  };

  // The mode must outlive this.
  explicit ChartBank(const PreparedMode& prepared);
  ChartBank(const ChartBank&) = delete;

  // Returns the charts that have evaluated a new window, fastest first. Allocates nothing.
  std::span<OffsetChart* const> add(const Input& input, const SensorSet& faulty);

  void restart();

  // Discards the sensor's readings before this sample as evidence, in the charts whose windows are short
  // enough for `length` samples to matter.
  void distrust(std::size_t sensor, SampleNumber before, SampleNumber length = SampleNumber{1} << 40);

  // Null if the model has no such chart. For kLocal, returns the chart of the present region.
  [[nodiscard]] OffsetChart* find(Chart kind);

  [[nodiscard]] float ageing() const {
    return eigenwatch::ageing(prepared_.model, state_.last_time, newest_);
  }

  [[nodiscard]] State state() const;

  // Throws an Error if `saved` is of another model.
  void restore(State saved);

  // Continues from the windows of another model's bank. `shift` converts its standardized samples to this
  // model's.
  void take_over(const ChartBank& other, const Floats& shift);

 private:
  void skip_pause(Time time);
  const float* completed(const Input& input, const SensorSet& faulty);
  void offer(OffsetChart& chart, const Input& input, const SensorSet& faulty);

  const PreparedMode& prepared_;
  std::vector<OffsetChart> charts_;
  std::size_t first_local_ = 0;
  std::optional<RegionFinder> regions_;
  Reconstruction imputer_;
  Floats work_;
  Floats pair_;
  std::vector<OffsetChart*> evaluated_;
  SampleNumber newest_ = 0;
  State state_;  // except for the charts' own state
};

}  // namespace eigenwatch
