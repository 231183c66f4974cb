#include "daemon/cluster/feed_lease.h"

#include "daemon/cluster/membership.h"
#include "io/digest.h"

namespace eigenwatch {

FeedLease::FeedLease(Broker& broker, std::string feed) : broker_(broker), feed_(std::move(feed)) {
  const NatsClient::Stored stored = broker_.get(key());
  revision_ = stored.sequence;
  try {
    // An entry that a person has deleted is empty.
    if (!stored.data.empty()) lease_record_ = decode_lease_record(stored.data, "the entry " + key());
  } catch (const NewerFormat&) {
    throw;
  } catch (const Error& error) {
    damage_ = error.what();
  }
}

void FeedLease::throw_lease_lost(const NatsClient::Stored& now) const {
  Json lease_record = try_parse_json(now.data);
  const std::string owner =
      lease_record.is_object() && lease_record["holder"].is_string() ? lease_record["holder"] : "";
  throw LeaseLost("{} has taken it over", owner.empty() ? "Another daemon" : name_in(owner));
}

void FeedLease::write(LeaseRecord next) {
  next.stamp = random_secret().substr(0, 16);
  const std::string text = encode_lease_record(next);
  // A cluster of some 2.9 releases may accept two writes that expect one revision. With one id, it keeps only
  // the first.
  const std::string id = fmt::format("{}.{}", key(), revision_);
  revision_ = broker_.retry([&] {
    if (const auto revision = broker_.client.store(broker_.subject_of(key()), text, id, revision_))
      return *revision;
    // An earlier try may have been stored, and only its answer lost.
    const NatsClient::Stored now = broker_.get(key());
    if (now.data == text) return now.sequence;
    if (now.sequence != revision_) throw_lease_lost(now);
    throw BrokerError("a write is still being decided");
  });
  lease_record_ = std::move(next);
}

void FeedLease::claim(const std::string& owner) {
  LeaseRecord next = lease_record_;
  next.owner = owner;
  write(std::move(next));
  term_ = revision_;
}

void FeedLease::verify() const {
  if (const NatsClient::Stored now = broker_.get(key()); now.sequence != revision_) throw_lease_lost(now);
}

FeedState FeedLease::load() const {
  const std::string bytes = broker_.get_parts(lease_record_.state, lease_record_.parts);
  verify();  // or a later owner may have replaced some parts
  try {
    return decode_feed_state(bytes, "the state of " + feed_);
  } catch (const NewerFormat&) {
    throw;
  } catch (const std::exception& error) {
    throw DamagedState("{}", error.what());
  }
}

// Commits alternate between two sets of keys, so the current state is never overwritten. The keys include the
// term, so a daemon that has lost the lease cannot overwrite it either.
void FeedLease::commit(std::string_view state, const StreamPosition& position) {
  const std::string key = fmt::format("state.{}.{}.{}", feed_, term_, commits_ % 2);
  const Broker::Parts parts = broker_.put_parts(key, state);
  write({.owner = lease_record_.owner, .position = position, .state = key, .parts = parts.count});
  if (commits_++ > 0 || parts.first_sequence < 2) return;
  try {
    broker_.client.purge(stream_of_bucket(broker_.names.state_bucket()),
                         broker_.subject_of("state." + feed_ + ".>"), parts.first_sequence);
  } catch (const BrokerError&) {
    // The next owner removes them instead.
  }
}

}  // namespace eigenwatch
