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
  // An alert that has cleared, so that its return is known for one.
  struct Cleared {
    std::string subject;
    SampleNumber recovered = 0;
    SampleNumber linger = 0;
  };

  struct State {
    std::list<Alert> alerts;
    std::vector<std::string> recent_ids;  // for telling apart alerts that would share one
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

  // Raises a new alert, or with `existing`, gives that one a new diagnosis and makes it active again.
  Alert& raise(Finding finding, Severity severity, Time onset, SampleNumber now, Alert* existing = nullptr);

  // Asks for an `updated` event.
  void update(Alert& alert);
  void set_severity(Alert& alert, Severity severity);

  // Its fault has gone. It clears at once, unless it has been coming and going.
  void recover(Alert& alert, SampleNumber now);

  // With a `reason`, it ends for another cause than recovery.
  void clear(Alert& alert, std::string reason = {});

  // `fresh` explains `old`. If it was raised only on this sample it takes over the old one's id.
  void supersede(Alert& old, Alert& fresh);

  // Clears the recovered alerts whose time is up.
  void expire(SampleNumber now);

  // Sensors that a person has taken out of service. They count as faulty, and raise nothing.
  void set_withdrawn(SensorSet sensors);
  [[nodiscard]] const SensorSet& withdrawn() const { return withdrawn_; }
  [[nodiscard]] bool is_withdrawn(std::size_t sensor) const { return contains(withdrawn_, sensor); }

  // The related sensors that the offset charts leave out, and those that the sample score does.
  [[nodiscard]] const SensorSet& faulty() const { return faulty_; }
  [[nodiscard]] const SensorSet& unscored() const { return unscored_; }

  // Call after changing a finding in a way that alters those.
  void refresh();

  // Counts the calls to refresh().
  [[nodiscard]] std::uint64_t revision() const { return revision_; }

  [[nodiscard]] bool has_changes() const { return has_changes_; }

  // Call when the changes have been published.
  void finish_sample();

  // Lets an alert stand, with no event.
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
