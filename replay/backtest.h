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

// What the standing alerts claim, as their events tell it.
class Claims {
 public:
  struct Claim {
    std::string sensor;  // the first suspect of an alert on a sensor or its data
    Severity severity = Severity::kAdvisory;
  };

  void note(const std::vector<Event>& events);

  // Forgets the alerts that no longer stand in `now`.
  void keep_only(const Claims& now);

  // Whether one of these says as much as `claim`.
  [[nodiscard]] bool cover(const Claim& claim) const;

  [[nodiscard]] const std::map<std::string, Claim>& by_id() const { return by_id_; }
  [[nodiscard]] bool has_alarm() const;
  [[nodiscard]] bool empty() const { return by_id_.empty(); }

 private:
  std::map<std::string, Claim> by_id_;
};

// Keeps count of a replay, and of how it compares with labels where there are some. A fault is credited only
// with what it caused.
struct Backtest {
  // A run of samples labelled faulty.
  struct Episode {
    Time from;
    Time to;
    std::uint64_t samples = 0;
    std::optional<std::uint64_t> delay;  // samples until it caused an alert
    Duration delay_time{};
    bool was_under_alert = false;  // already when it began
  };

  // The same sample in a replay without the injected faults.
  struct Control {
    const Claims& claims;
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
  std::vector<bool> named;  // for each injected fault, whether its sensor was

  // `label` is NaN where there is none, 0 for normal, and anything else for faulty. Without a `control`, a
  // fault is compared with what stood when it began.
  void add(Time time, Duration period, const Assessment& assessment, const std::vector<Event>& events,
           double label, const Control* control = nullptr);

  // Call after add() with each injected fault that is on.
  void check_named(std::size_t fault, const std::string& sensor, const Control& control);

  [[nodiscard]] std::uint64_t alerts() const;

 private:
  struct Detection {
    std::uint64_t delay = 0;
    Duration delay_time{};
    bool is_caused = false;
  };

  bool credit(const Claims& baseline, Time time, Episode& episode);

  std::map<std::tuple<std::string, std::string, Severity>, Detection>
      detections_;  // of this episode's claims
  std::optional<Time> last_time_;
  bool in_episode_ = false;
  Claims claims_;
  Claims before_;               // the episode
  bool was_anomalous_ = false;  // the last sample before it
};

}  // namespace eigenwatch
