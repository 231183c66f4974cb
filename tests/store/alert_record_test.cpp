#include "store/alert_record.h"

#include <gmock/gmock.h>

#include "store/event_json.h"
#include "store/unlogged_events.h"
#include "tests/support/plant_data.h"
#include "tests/support/workspace.h"

namespace eigenwatch::test {
namespace {

PublishedEvent event_of(Change change, Severity severity, std::uint64_t sequence = 1,
                        const std::string& id = "a1") {
  return {.change = change,
          .id = id,
          .asset = "pump 1/é",
          .time = time_of(0),
          .onset = time_of(-3),
          .cause = Cause::kSensor,
          .severity = severity,
          .sequence = sequence,
          .asset_sequence = sequence + 10};
}

TEST(AlertRecord, AShelvedAlertComesBackWhenItsTimeIsUpOrItGetsWorse) {
  AlertRecord alert;
  alert.add(event_of(Change::kRaised, Severity::kWarning));
  alert.add({{.type = ActionType::kAcknowledge}}, time_of(1));
  EXPECT_FALSE(alert.is_unanswered(time_of(1)));
  alert.add({{.type = ActionType::kShelve, .until = time_of(100)}}, time_of(2));
  alert.add(event_of(Change::kUpdated, Severity::kWarning));
  EXPECT_FALSE(alert.is_unanswered(time_of(99)));
  EXPECT_TRUE(alert.is_unanswered(time_of(100)));
  alert.add(event_of(Change::kUpdated, Severity::kCritical));
  EXPECT_TRUE(alert.is_unanswered(time_of(99)));
}

TEST(PublishedEvent, ReadsBackWhateverItsTimesAndFigures) {
  for (const Time time : {Time::min(), Time(), time_of(0) + 1ns, Time::max()}) {
    Event event;
    event.time = event.onset = time;
    event.suspects = {{"TI-101", Fault::kRange, 1e308}, {"PI-102"}};
    const std::string text = to_text(to_json(event));
    EXPECT_EQ(to_text(to_json(published_event_in(Json::parse(text)))), text);
  }
}

TEST(UnloggedEvents, KeepsEachOpenAlertAndTheLastNumbersInFewFiles) {
  const ScratchFolder state;
  UnloggedEvents notes(state.path());
  notes.note(event_of(Change::kRaised, Severity::kAdvisory, 1, "open"));
  notes.note(event_of(Change::kUpdated, Severity::kWarning, 2, "open"));
  for (std::uint64_t sequence = 3; sequence < 100; sequence += 2) {
    notes.note(event_of(Change::kRaised, Severity::kWarning, sequence, std::to_string(sequence)));
    notes.note(event_of(Change::kCleared, Severity::kWarning, sequence + 1, std::to_string(sequence)));
  }
  EXPECT_EQ(std::distance(std::filesystem::directory_iterator(state / "unlogged"), {}), 2);
  const std::vector<PublishedEvent> events = UnloggedEvents(state.path()).events({"pump 1/é"});
  ASSERT_EQ(events.size(), 2);
  PublishedEvent expected = event_of(Change::kUpdated, Severity::kWarning, 2, "open");
  expected.time = {};
  EXPECT_EQ(to_json(events[0]), to_json(expected));
  EXPECT_EQ(events[1].asset_sequence, 110);
  notes.forget();
  EXPECT_TRUE(std::filesystem::is_empty(state / "unlogged"));
}

}  // namespace
}  // namespace eigenwatch::test
