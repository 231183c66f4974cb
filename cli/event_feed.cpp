#include "cli/event_feed.h"

#include <fmt/core.h>

#include "io/user_text.h"
#include "transport/zmq/zmq_endpoints.h"

namespace eigenwatch::cli {

EventFeed::EventFeed(const ZmqSettings& settings) : port_(open_zmq_input(settings, {"alerts/"})) {}

std::vector<std::string> EventFeed::next(std::chrono::milliseconds timeout, const Wakeup& interrupt) {
  constexpr std::size_t kMost = 1000;
  std::vector<std::string> messages;
  const auto keep = [&](const ReceivedMessage& delivery) { messages.emplace_back(delivery.payload); };
  if (port_->receive(kMost, keep) > 0) return messages;
  wait_for_any({port_->descriptor(), interrupt.descriptor()}, timeout);
  interrupt.reset();
  port_->receive(kMost, keep);
  return messages;
}

std::string event_line(const Json& event) {
  const auto field = [&](const char* key) {
    return event.contains(key) && event[key].is_string() ? printable(event[key].get<std::string>()) : "";
  };
  return fmt::format("{}  {}  {:7}  {:7}  {}", field("time"), field("asset"), field("event"), field("cause"),
                     field("summary"));
}

}  // namespace eigenwatch::cli
