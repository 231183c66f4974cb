#pragma once

#include <string>
#include <vector>

#include "core/monitor/trend.h"

namespace eigenwatch {

// Decides when to capture the trend around an alert's onset: once enough samples have followed it.
class AlertTrendScheduler {
 public:
  static constexpr int kSamplesAfter = 96;

  struct Subject {
    std::string id;
    Time onset;
    std::vector<std::string> suspects;
    bool is_sensor_alert = false;  // if so, each suspect is excluded from its trend's estimates
    int samples_left = kSamplesAfter;
  };

  // Returns the subject if the alert is new, or has a new diagnosis while its trend is still being collected.
  const Subject* note(const Event& event);

  // Call after each sample, and with `ends` when no more will follow. Calls `take` with each that is due.
  template <typename Take>
  void pass(Take take, bool ends = false) {
    std::erase_if(subjects_, [&](Subject& subject) {
      const bool is_due = --subject.samples_left <= 0 || ends;
      if (is_due) take(subject);
      return is_due;
    });
  }

 private:
  std::vector<Subject> subjects_;
};

}  // namespace eigenwatch
