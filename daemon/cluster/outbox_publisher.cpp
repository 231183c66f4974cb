#include "daemon/cluster/outbox_publisher.h"

#include <charconv>

namespace eigenwatch {

std::string OutboxPublisher::subject_of(const Json& record) const {
  return broker_.names.events(record["type"].get<std::string>(), record["asset"].get<std::string>());
}

const OutboxPublisher::Last& OutboxPublisher::last_on(const std::string& subject) {
  if (const auto known = last_.find(subject); known != last_.end()) return known->second;
  const NatsClient::Stored stored =
      broker_.retry([&] { return broker_.client.last(broker_.names.events_stream(), subject); });
  lease_.verify();  // so that the record is not a later owner's
  return last_[subject] = {stored.sequence, stored.id};
}

// A record's id is its batch and its index in the batch.
bool OutboxPublisher::has(const FeedState& state, std::size_t index) {
  const std::string_view id = last_on(subject_of(state.outbox[index])).id;
  std::size_t reached = 0;
  return id.starts_with(state.batch + '.') &&
         std::from_chars(id.begin() + state.batch.size() + 1, id.end(), reached).ec == std::errc() &&
         reached >= index;
}

std::size_t OutboxPublisher::count_published(const FeedState& state) {
  std::size_t count = state.outbox.size();
  while (count > 0 && !has(state, count - 1)) --count;
  return count;
}

// The stream forgets ids after two minutes, and a pause can be longer. So each record also names the one that
// it follows on its subject.
void OutboxPublisher::publish(const FeedState& state, std::size_t from) {
  for (std::size_t index = from; index < state.outbox.size(); ++index) {
    Json record = state.outbox[index];
    record.erase("sequence");  // the stream has its own
    record.erase("resume");
    const std::string subject = subject_of(record);
    const std::string id = fmt::format("{}.{}", state.batch, index);
    broker_.retry([&] {
      if (has(state, index)) return;
      const auto sequence = broker_.client.store(subject, to_text(record), id, last_[subject].sequence);
      if (sequence) last_[subject] = {*sequence, id};
      if (!sequence) last_.erase(subject);
      if (!has(state, index)) throw BrokerError("a write is still being decided");
    });
  }
}

}  // namespace eigenwatch
