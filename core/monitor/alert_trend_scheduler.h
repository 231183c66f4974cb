#pragma once

#include <string>
#include <vector>

#include "core/monitor/trend.h"

namespace eigenwatch {

// Says when the trend around an alert's onset is to be taken: once enough has followed it.
class AlertTrendScheduler {
 public:
  static constexpr int kSamplesAfter = 96;

  struct Subject {
    std::string id;
    Time onset;
    std::vector<std::string> suspects;
    bool are_accused = false;  // and so take no part in each other's estimates
    int samples_left = kSamplesAfter;
  };

  // Returns the subject if the alert is new, or has a new diagnosis while its trend is still gathered.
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
