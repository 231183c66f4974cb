#include "core/monitor/alert_trend_scheduler.h"

#include <algorithm>

namespace eigenwatch {

const AlertTrendScheduler::Subject* AlertTrendScheduler::note(const Event& event) {
  constexpr std::size_t kMostSuspects = 4;
  auto subject = std::ranges::find(subjects_, event.id, &Subject::id);
  if (event.change == Change::kRaised) subject = subjects_.insert(subjects_.end(), {event.id});
  if (event.change == Change::kCleared || subject == subjects_.end()) return nullptr;
  subject->onset = event.onset;
  subject->is_sensor_alert = event.cause == Cause::kSensor;
  subject->suspects.clear();
  for (std::size_t i = 0; i < std::min(event.suspects.size(), kMostSuspects); ++i)
    subject->suspects.push_back(event.suspects[i].sensor);
  return &*subject;
}

}  // namespace eigenwatch
