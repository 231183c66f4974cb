#include "daemon/pipeline/message_reader.h"

#include <fmt/core.h>

#include <utility>

#include "io/log.h"

namespace eigenwatch {

void MessageReader::expect(const std::string& asset, std::vector<std::string> sensors, bool accepts_any) {
  const std::scoped_lock lock(mutex_);
  expectations_.push_back({asset, std::move(sensors), accepts_any});
}

void MessageReader::apply_expectations(RoutedReadings& routed) {
  const std::scoped_lock lock(mutex_);
  for (const auto& [name, sensors, accepts_any] : std::exchange(expectations_, {})) {
    if (const auto asset = router_.find_asset(name)) router_.expect(*asset, sensors, accepts_any, routed);
  }
}

std::optional<Reply> MessageReader::read(const ReceivedMessage& received, MessageDecoder& decoder,
                                         std::optional<std::size_t> asset, RoutedReadings& routed) {
  const auto before = routed.rejected;
  std::optional<Reply> reply;
  if (received.retained || received.malformed) {
    routed.reject(received.retained ? Rejection::kRetained : Rejection::kBadShape);
  } else {
    Message& message = decoder.decode(received.payload, received.topic);
    if (message.reply) reply = std::move(message.reply);
    if (message.has_ambiguous_quality && context_.skip_log.is_due("quality"))
      log_warning(std::string(kAmbiguousQualityAdvice));
    const bool has_times =
        std::ranges::all_of(message.groups, [](const ReadingGroup& group) { return group.time.has_value(); });
    const Time arrival = has_times ? Time() : received.stored.value_or(context_.clock.wall());
    router_.route(message, {received.topic, asset, arrival}, routed);
  }
  for (std::size_t reason = 0; routed.rejected != before && reason < before.size(); ++reason) {
    const std::string_view name = kNames<Rejection>[reason];
    if (routed.rejected[reason] == before[reason] || !context_.skip_log.is_due(name)) continue;
    if (static_cast<Rejection>(reason) == Rejection::kSequenceGap) {
      log_warning(fmt::format("Messages were lost before one on {}. Further gaps are only counted.",
                              excerpt(received.topic)));
    } else {
      log_warning(fmt::format("Skipped a message ({}). Further ones like it are only counted: {}", name,
                              excerpt(received.payload)));
    }
  }
  return reply;
}

void MessageReader::count_skipped(const RoutedReadings& routed) {
  Metrics& metrics = context_.metrics;
  if (routed.unmatched > 0) metrics(CounterId::kUnmatched).Increment(static_cast<double>(routed.unmatched));
  for (std::size_t reason = 0; reason < routed.rejected.size(); ++reason) {
    if (routed.rejected[reason] > 0)
      metrics.rejected(static_cast<Rejection>(reason))
          .Increment(static_cast<double>(routed.rejected[reason]));
  }
}

}  // namespace eigenwatch
