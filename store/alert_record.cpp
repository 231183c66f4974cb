#include "store/alert_record.h"

#include "store/event_fields.h"

namespace eigenwatch {
namespace {

// The beginning and the end say most, so a long timeline loses its middle.
void add_to_timeline(std::vector<TimelineEntry>& timeline, TimelineEntry entry) {
  constexpr std::size_t kLongestTimeline = 24;
  timeline.push_back(std::move(entry));
  if (timeline.size() > kLongestTimeline) timeline.erase(timeline.begin() + kLongestTimeline / 2);
}

}  // namespace

void AlertRecord::add(const PublishedEvent& event) {
  const bool is_first = timeline.empty();
  if (is_first) raised = event.time;
  if (!is_first && is_escalated_by(event)) review.acknowledged = review.shelved = std::nullopt;
  if (event.change == Change::kCleared) cleared = event.time;
  if (is_first || event.change != Change::kCleared) {
    diagnosis = event;
    diagnosis.is_shelved = false;  // that depends on when it is asked
  }
  add_to_timeline(timeline, {{event.time}, std::string(name_of(event.change)), event.summary});
}

void AlertRecord::add(const ActionRecord& record, Time logged) {
  const Action& action = record.action;
  const Answer answer{logged, action.by, action.note, action.until, action.verdict};
  switch (action.type) {
    case ActionType::kAcknowledge:
      review.acknowledged = answer;
      break;
    case ActionType::kShelve:
      review.shelved = answer;
      review.acknowledged.reset();  // so that it asks for attention when the time is up
      break;
    case ActionType::kUnshelve:
      review.shelved.reset();
      break;
    case ActionType::kVerdict:
      review.verdict = answer;
      if (!review.acknowledged) review.acknowledged = answer;
      break;
    default:
      break;
  }
  add_to_timeline(timeline, {answer, std::string(name_of(action.type)), record.summary});
}

Json to_json(const AlertRecord& record) { return stored::write(record); }

}  // namespace eigenwatch
