#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <tuple>
#include <vector>

#include "core/monitor/monitor.h"

namespace eigenwatch {

// The open alerts of a replay, each with its suspect and severity, rebuilt from the events.
class OpenAlerts {
 public:
  struct OpenAlert {
    std::string sensor;  // the first suspect of an alert on a sensor or its data
    Severity severity = Severity::kAdvisory;
  };

  void note(const std::vector<Event>& events);

  // Forgets the alerts that are no longer open in `now`.
  void keep_only(const OpenAlerts& now);

  // Whether one of these alerts names the same sensor as `claim`, at the same severity or higher.
  [[nodiscard]] bool cover(const OpenAlert& open_alert) const;

  [[nodiscard]] const std::map<std::string, OpenAlert>& by_id() const { return by_id_; }
  [[nodiscard]] bool has_alarm() const;
  [[nodiscard]] bool empty() const { return by_id_.empty(); }

 private:
  std::map<std::string, OpenAlert> by_id_;
};

// The statistics of a replay, compared with labelled or injected faults if there are any. A fault counts as
// detected only by alerts that it caused.
struct Backtest {
  // A run of samples labelled faulty.
  struct Episode {
    Time from;
    Time to;
    std::uint64_t samples = 0;
    std::optional<std::uint64_t> delay;  // samples until it caused an alert
    Duration delay_time{};
    bool was_under_alert = false;  // an alert was already open when it began
  };

  // The same sample in a replay without the injected faults.
  struct Control {
    const OpenAlerts& open_alerts;
    bool anomalous = false;
  };

  std::uint64_t samples = 0;
  std::uint64_t anomalous = 0;
  std::uint64_t under_alert = 0;
  std::uint64_t under_alarm = 0;  // a warning or a critical alert
  std::uint64_t idle = 0;         // stopped, settling or between modes
  Duration covered{};             // the time from sample to sample, without the gaps
  std::array<std::uint64_t, kNames<Cause>.size()> raised{};

  std::uint64_t faulty = 0;
  std::uint64_t faulty_detected = 0;
  std::uint64_t normal = 0;
  std::uint64_t normal_anomalous = 0;
  std::uint64_t normal_under_alert = 0;
  std::uint64_t raised_while_normal = 0;
  std::vector<Episode> episodes;
  std::vector<bool> named;  // for each injected fault, whether an alert named its sensor

  // `label` is NaN for an unlabelled sample, 0 for a normal one, and anything else for a faulty one. Without
  // a `control`, a fault is compared with the alerts that were open when it began.
  void add(Time time, Duration period, const Assessment& assessment, const std::vector<Event>& events,
           double label, const Control* control = nullptr);

  // Call after add(), for each injected fault that is active.
  void check_named(std::size_t fault, const std::string& sensor, const Control& control);

  [[nodiscard]] std::uint64_t alerts() const;

 private:
  struct Detection {
    std::uint64_t delay = 0;
    Duration delay_time{};
    bool is_caused = false;
  };

  bool credit(const OpenAlerts& baseline, Time time, Episode& episode);

  std::map<std::tuple<std::string, std::string, Severity>, Detection> detections_;  // in the present episode
  std::optional<Time> last_time_;
  bool in_episode_ = false;
  OpenAlerts open_alerts_;
  OpenAlerts before_;           // the alerts that were open before the episode
  bool was_anomalous_ = false;  // of the last sample before the episode
};

}  // namespace eigenwatch
