#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "core/alert/event.h"
#include "core/align/sample.h"
#include "core/monitor/prepared_model.h"

namespace eigenwatch {

class AssetMonitor;
struct MonitorState;
struct AlertSnapshot;

enum class Activity { kRunning, kStopped, kChangingMode, kUnknownMode };
template <>
inline constexpr auto kNames<Activity> = std::to_array<std::string_view>({"running", "stopped", "changing",
                                                                          "unknown"});

// A monitor's result for one sample.
struct Assessment {
  float score = 0;         // all evidence together; above 1 is past the limit
  bool anomalous = false;  // the score is past the limit, or a sensor is faulty
  bool alert = false;      // an alert is open
  Activity activity = Activity::kRunning;
  std::size_t mode = 0;
};

// A sensor's reading if it can be trusted, or else its estimate. NaN if there is neither.
struct Validated {
  double value = kNoValue;
  bool estimated = false;
};

enum class Health {
  kFaulty,     // an alert has excluded it
  kSuspect,    // an alert mentions it
  kNearLimit,  // near or past its limit, with no alert
  kMaintenance,
  kRebaselining,
  kHealthy,
  kUnchecked,  // the other sensors cannot check it
  kRetired,
};
template <>
inline constexpr auto kNames<Health> = std::to_array<std::string_view>({"faulty", "suspect", "strained",
                                                                        "maintenance", "rebaselining",
                                                                        "sound", "unchecked", "retired"});

struct SensorState {
  Suspect now;
  float evidence = 0;  // against it, where 1 is the limit
  Health health = Health::kHealthy;

  // Its sustained offset from what the model implies, in its own units. NaN where unknown.
  double offset = kNoValue;
  double offset_uncertainty = kNoValue;  // twice the standard error
  double drift_per_day = kNoValue;       // unknown without a period
};

// A sensor whose new baseline is being measured.
struct Rebaselining {
  std::size_t sensor = 0;
  double sum = 0;  // of reading less estimate
  std::int64_t count = 0;
};

// Which parts of a sample a candidate model may learn from.
struct Learnable {
  bool is_normal = true;  // false under a warning on the process or on the asset's data
  SensorSet suspects;     // the sensors whose readings must not be learnt
};

// Watches one asset, in replay and live alike. The same inputs always give the same events: samples,
// ticks, new models and operators' actions. Not thread-safe.
//
// Every function throws an Error, and changes nothing, if given no model, a sample of the wrong width, or a
// sensor that the model lacks.
class Monitor {
 public:
  Monitor(std::string asset, std::shared_ptr<const PreparedModel> model,
          std::optional<Duration> silence_limit = {});
  Monitor(Monitor&& other) noexcept;
  Monitor& operator=(Monitor&& other) noexcept;
  ~Monitor();

  // Allocates nothing while the asset is normal.
  Assessment step(const Sample& sample);

  // Reports that no sample has come for this long.
  void tick(Duration quiet);

  // Suppresses the alert for the present silence, when it is reported for a whole input instead.
  void suppress_silence(bool is_suppressed);

  void set_silence_limit(std::optional<Duration> limit) { silence_limit_ = limit; }

  // Alerts carry over by sensor name or alias, and clear once the new model finds nothing wrong.
  void adopt(const std::shared_ptr<const PreparedModel>& model);

  // Excludes the sensor and stops checking it, and starts measuring its offset from the others.
  void begin_rebaseline(std::size_t sensor);

  // These sensors, and no others, are out for maintenance, until the next call or model.
  void maintain(SensorSet sensors);

  // Clears every alert, and drops the evidence, as when the whole asset goes out for maintenance.
  void suspend(const std::string& reason);

  // Events since the caller last emptied this.
  std::vector<Event>& events() { return events_; }

  // The functions below describe the last sample.
  PcaStatistics pca_statistics();
  [[nodiscard]] Validated validated(std::size_t sensor) const;
  [[nodiscard]] std::vector<SensorState> sensors() const;
  [[nodiscard]] SensorSet missing() const;
  [[nodiscard]] const SensorSet& excluded() const;  // from the others' estimates
  [[nodiscard]] Learnable learnable() const;

  // What the sensor would read if it were healthy, even where that is too uncertain for validated().
  [[nodiscard]] Suspect healthy_estimate(std::size_t sensor) const;

  [[nodiscard]] std::size_t open_alerts() const;
  [[nodiscard]] bool is_silent() const;
  [[nodiscard]] const std::vector<Rebaselining>& rebaselining() const;
  [[nodiscard]] std::optional<Time> last_time() const;
  [[nodiscard]] SampleNumber next_sample() const;

  [[nodiscard]] const std::shared_ptr<const PreparedModel>& prepared() const { return prepared_; }
  [[nodiscard]] const Model& model() const { return *prepared_->model; }
  [[nodiscard]] Duration silence_limit() const {
    return silence_limit_.value_or(default_silence_limit(model().period));
  }

  [[nodiscard]] MonitorState state() const;

  // Throws an Error unless `saved` comes from a monitor with the same model.
  void restore(MonitorState saved);

  // For a monitor whose state is older than its last event: drops its alerts and their evidence, and
  // continues from that event's sample. restore_alert() then brings back the alerts that are still open.
  void skip_to(SampleNumber next, Time last_time);

  // Reopens the alert without an event. Returns false if this model cannot track it.
  bool restore_alert(const AlertSnapshot& snapshot);

  // Null unless that alert is open.
  [[nodiscard]] std::optional<AlertSnapshot> snapshot_of(const std::string& id) const;

 private:
  void require_sensor(std::size_t sensor) const;

  std::shared_ptr<const PreparedModel> prepared_;
  std::optional<Duration> silence_limit_;
  std::vector<Event> events_;
  std::unique_ptr<AssetMonitor> asset_;
};

}  // namespace eigenwatch
