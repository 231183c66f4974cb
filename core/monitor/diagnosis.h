#pragma once

#include <optional>
#include <vector>

#include "core/monitor/detector.h"
#include "core/monitor/event.h"
#include "core/monitor/history.h"

namespace eigenwatch {

// The case against one sensor. Sizes are in its own units.
struct Accusation {
  std::size_t sensor = 0;
  SensorSet lookalikes;  // sensors whose failure would explain the evidence about as well
  std::optional<Fault> fault;
  SampleNumber onset = 0;
  double size = 0;
  double baseline = 0;  // its reading less its estimate, just before the onset
  bool simple = false;  // see Shape
  bool sharp = false;
  bool swings = false;
  bool ended = false;  // it came to light only as the sensor stepped back into line

  // Whether it looks like an instrument's fault and nothing else. A drift never does.
  [[nodiscard]] bool is_plain() const {
    return simple && fault != Fault::kDrift && (fault != Fault::kBias || sharp);
  }
  [[nodiscard]] bool is_plain_bias() const { return is_plain() && fault == Fault::kBias; }
};

struct Diagnosis {
  std::optional<Cause> cause;           // none if the history holds nothing to explain
  SampleNumber noticed = 0;             // when the evidence first passed its limit
  std::vector<Accusation> accused;      // where a few sensors explain it all
  SensorSet involved;                   // otherwise, the sensors that depart most
  std::optional<std::size_t> swinging;  // one that alone departs, but in a way that instruments do not
};

// Explains recent evidence by scoring the history again with each suspect left out. The sensor at fault
// is the one without which the rest are back to normal.
class Diagnoser {
 public:
  Diagnoser(const PreparedModel& model, std::size_t mode, Scope scope, const History& history,
            SampleNumber depth = History::kDepth);

  // `held` are out already. Evidence from `since` on must be explained, and any that leads up to now.
  Diagnosis explain(const SensorSet& held, std::optional<SampleNumber> since = std::nullopt);

  // Whether this sensor alone explains the last `samples`, whatever came before them.
  std::optional<Accusation> explain_latest(const SensorSet& held, std::size_t sensor, Index samples);

  // Whether one sensor stepped at `jump` and stayed there. A sensor with few relatives gives no other
  // sign of a bias that is within its range.
  std::optional<Accusation> confirm_step(const SensorSet& held, SampleNumber jump);

  // A step back to where the sensor stood at the start of the history ends a drift that went unnoticed.
  void recognize_return(const SensorSet& held, Accusation& step);

  // Whether nothing is left to explain from `since` on, with `held` out.
  bool is_quiet_since(const SensorSet& held, SampleNumber since);

  // The trail that the history leaves with `held` out.
  Trail trail(const SensorSet& held) { return rescore(held, scope_).trail; }

 private:
  struct Rescoring {
    std::vector<float> scores;
    Eigen::MatrixXf level;  // a column for each sensor
    Eigen::MatrixXf change;
    std::vector<double> spread;  // of each sensor's estimate, at the end
    float peak_of_last_held = 0;
    Trail trail;
  };

  Rescoring rescore(const SensorSet& held, Scope scope);
  [[nodiscard]] Eigen::VectorXd likelihoods(const Rescoring& run, Index from, const SensorSet& held) const;
  [[nodiscard]] SensorSet candidates(const Rescoring& run, const Eigen::VectorXd& likelihood) const;
  [[nodiscard]] SensorSet displaced_sensors(const SensorSet& held) const;
  [[nodiscard]] std::optional<SampleNumber> still_since(std::size_t sensor) const;
  [[nodiscard]] Accusation accuse(std::size_t sensor, const Rescoring& run, Index noticed) const;
  std::optional<Accusation> single_culprit(const SensorSet& held, const Rescoring& base, Index from,
                                           double excess);

  const PreparedModel& model_;
  std::size_t mode_;
  Scope scope_;
  const History& history_;
  SampleNumber first_;
  Index count_;
};

}  // namespace eigenwatch
