#include "replay/backtest.h"

#include <gtest/gtest.h>

#include "tests/support/plant_data.h"

namespace eigenwatch::test {
namespace {

// The detection delay of a fault that lasts 1,000 samples, given the rows in which an alert is open with the
// fault and without it.
std::optional<std::uint64_t> delay_of(std::pair<Index, Index> with_fault, std::pair<Index, Index> without) {
  const auto events_at = [](Index row, std::pair<Index, Index> rows) {
    if (row != rows.first && row != rows.second) return std::vector<Event>();
    return std::vector<Event>{{.change = row == rows.first ? Change::kRaised : Change::kCleared,
                               .id = "a",
                               .cause = Cause::kProcess}};
  };
  Backtest backtest;
  OpenAlerts open_alerts;
  for (Index row = 0; row < 1000; ++row) {
    open_alerts.note(events_at(row, without));
    const Backtest::Control control{open_alerts};
    backtest.add(time_of(row), {}, {}, events_at(row, with_fault), 1, &control);
  }
  return backtest.episodes.at(0).delay;
}

TEST(Backtest, AnAlertThatTheFaultOnlyMovedIsNotItsOwn) {
  EXPECT_EQ(delay_of({300, 400}, {303, 400}), std::nullopt);
  EXPECT_EQ(delay_of({300, 420}, {300, 400}), std::nullopt);
}

TEST(Backtest, AnAlertThatWouldHaveComeMuchLaterOrNeverIsItsOwn) {
  EXPECT_EQ(delay_of({300, 900}, {800, 900}), 300);
  EXPECT_EQ(delay_of({300, 400}, {-1, -1}), 300);
}

}  // namespace
}  // namespace eigenwatch::test
