#pragma once

#include <optional>
#include <string>
#include <vector>

#include "store/action.h"
#include "store/published_event.h"

namespace eigenwatch {

// Who answered an alert, when, and how.
struct Answer {
  Time time;
  std::string by;
  std::string note;
  std::optional<Time> until;
  std::optional<Verdict> verdict;
};

// The answers that are in force.
struct Review {
  std::optional<Answer> acknowledged;
  std::optional<Answer> shelved;
  std::optional<Answer> verdict;
};

// One event or action in an alert's life.
struct TimelineEntry {
  Answer details;    // of an event, only the time
  std::string what;  // the name of the event or action
  std::string summary;
};

// All that is known of one alert, as docs/api.md lays it out.
struct AlertRecord {
  PublishedEvent diagnosis;  // its last event other than the clear
  Time raised;
  std::optional<Time> cleared;
  Review review;
  std::vector<TimelineEntry> timeline;

  [[nodiscard]] const std::string& id() const { return diagnosis.id; }

  // An event that raises the severity undoes an acknowledgement or a shelving.
  void add(const PublishedEvent& event);
  void add(const ActionRecord& record, Time logged);

  [[nodiscard]] bool is_escalated_by(const PublishedEvent& event) const {
    return event.change != Change::kCleared && event.severity > diagnosis.severity;
  }
  [[nodiscard]] bool is_shelved(Time now) const { return review.shelved && review.shelved->until > now; }

  // Whether it is open, and nobody has acknowledged or shelved it.
  [[nodiscard]] bool is_unanswered(Time now) const {
    return !cleared && !review.acknowledged && !is_shelved(now);
  }
};

Json to_json(const AlertRecord& record);

}  // namespace eigenwatch
