#include "daemon/pipeline/message_reader.h"

#include <fmt/core.h>

#include <utility>

#include "io/clock.h"
#include "io/log.h"

namespace eigenwatch {

void MessageReader::take(const ReceivedMessage& delivery, std::optional<std::size_t> asset, Router& router,
                         RoutedReadings& routed) {
  const auto before = routed.rejected;
  if (delivery.retained || delivery.malformed) {
    routed.reject(delivery.retained ? Rejection::kRetained : Rejection::kBadShape);
  } else {
    const Message& message = decoder_.decode(delivery.payload, delivery.topic);
    const bool timed = std::ranges::all_of(
        message.reports, [](const ReadingGroup& report) { return report.time.has_value(); });
    router.route(message, {delivery.topic, asset, timed ? Time() : delivery.stored.value_or(wall_now())},
                 routed);
  }
  // The first of each kind is shown, and the rest only counted, so that bad input cannot flood the journal.
  for (std::size_t reason = 0; routed.rejected != before && reason < before.size(); ++reason) {
    if (routed.rejected[reason] <= before[reason] || std::exchange(explained_[reason], true)) continue;
    log_warning(fmt::format("Skipped a message ({}); more like it are only counted: {}",
                            kNames<Rejection>[reason], excerpt(delivery.payload)));
  }
}

void MessageReader::count(const RoutedReadings& routed) {
  if (routed.unmatched > 0) metrics_(CounterId::kUnmatched).Increment(static_cast<double>(routed.unmatched));
  for (std::size_t reason = 0; reason < routed.rejected.size(); ++reason) {
    if (routed.rejected[reason] > 0)
      metrics_.rejected(static_cast<Rejection>(reason))
          .Increment(static_cast<double>(routed.rejected[reason]));
  }
}

}  // namespace eigenwatch
