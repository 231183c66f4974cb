#pragma once

#include <cstdint>
#include <list>
#include <string>
#include <vector>

#include "core/alert/alert.h"
#include "core/model/model.h"

namespace eigenwatch {

// An asset's open alerts: their ids, their life from raising to clearing, and the sensors that they exclude.
// References to alerts stay valid until finish_sample().
class AlertSet {
 public:
  // A cleared alert, remembered so that a recurrence is recognized.
  struct Cleared {
    std::string subject;
    SampleNumber recovered = 0;
    SampleNumber linger = 0;
  };

  struct State {
    std::list<Alert> alerts;
    std::vector<std::string> recent_ids;  // to keep ids unique
    std::vector<Cleared> cleared;
  };

  // The model must outlive this.
  AlertSet(std::string asset, const Model& model) : asset_(std::move(asset)), model_(&model) {}

  [[nodiscard]] const std::list<Alert>& all() const { return state_.alerts; }
  std::list<Alert>& all() { return state_.alerts; }

  // The open alert of this kind, an active one if there is one; about this sensor, if one is given.
  template <typename Kind>
  Alert* find(std::optional<std::size_t> sensor = std::nullopt) {
    Alert* found = nullptr;
    for (Alert& alert : state_.alerts) {
      if (!alert.is_open() || alert.as<Kind>() == nullptr || (sensor && !contains(alert.sensors(), *sensor)))
        continue;
      if (alert.is_active()) return &alert;
      found = &alert;
    }
    return found;
  }

  // Raises a new alert. With `existing`, gives that alert the new diagnosis instead, and makes it active
  // again.
  Alert& raise(Finding finding, Severity severity, Time onset, SampleNumber now, Alert* existing = nullptr);

  // Queues an `updated` event.
  void update(Alert& alert);
  void set_severity(Alert& alert, Severity severity);

  // Marks the alert's fault as gone. The alert clears on this sample, unless the fault has been intermittent.
  void recover(Alert& alert, SampleNumber now);

  // A `reason` replaces the summary, for an alert that ends for a cause other than recovery.
  void clear(Alert& alert, std::string reason = {});

  // Merges `old` into `fresh`, which explains it. If `fresh` was raised on this sample, it takes over the old
  // id.
  void supersede(Alert& old, Alert& fresh);

  // Clears the recovered alerts whose linger time has passed.
  void expire(SampleNumber now);

  // Sets the sensors that are in maintenance or being rebaselined. They are excluded, and raise no alerts.
  void set_withdrawn(SensorSet sensors);
  [[nodiscard]] const SensorSet& withdrawn() const { return withdrawn_; }
  [[nodiscard]] bool is_withdrawn(std::size_t sensor) const { return contains(withdrawn_, sensor); }

  // The sensors that are excluded from the offset charts, and those excluded from the sample score.
  [[nodiscard]] const SensorSet& faulty() const { return faulty_; }
  [[nodiscard]] const SensorSet& unscored() const { return unscored_; }

  // Recomputes faulty() and unscored(). Call after changing a finding in a way that affects them.
  void refresh();

  // Counts the calls to refresh().
  [[nodiscard]] std::uint64_t revision() const { return revision_; }

  [[nodiscard]] bool has_changes() const { return has_changes_; }

  // Call when the changes have been published.
  void finish_sample();

  // Adds an alert that is already open, without an event.
  void adopt(Alert alert);

  [[nodiscard]] const std::string& asset() const { return asset_; }
  [[nodiscard]] Duration period() const { return model_->period; }
  [[nodiscard]] const State& state() const { return state_; }

  // Throws an Error if its alerts name sensors that the model lacks.
  void restore(State saved);

 private:
  [[nodiscard]] std::string subject_of(const Alert& alert) const;
  [[nodiscard]] std::string new_id(const Alert& alert);

  std::string asset_;
  const Model* model_;
  State state_;
  SensorSet withdrawn_;
  SensorSet faulty_;
  SensorSet unscored_;
  std::uint64_t revision_ = 0;
  bool has_changes_ = false;
};

// The active alert on the asset, if it is a warning or worse.
Alert* process_warning(AlertSet& alerts);

}  // namespace eigenwatch
