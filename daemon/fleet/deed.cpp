#include "daemon/fleet/deed.h"

#include "daemon/fleet/roll_call.h"
#include "io/digest.h"

namespace eigenwatch {

Deed::Deed(Broker& broker, std::string feed) : broker_(broker), feed_(std::move(feed)) {
  const NatsLink::Stored stored = broker_.get(key());
  revision_ = stored.sequence;
  try {
    // An entry that a person has deleted is empty.
    if (!stored.data.empty()) title_ = decode_title(stored.data, "the entry " + key());
  } catch (const NewerFormat&) {
    throw;
  } catch (const Error& error) {
    damage_ = error.what();
  }
}

void Deed::give_way(const NatsLink::Stored& now) const {
  Json title = try_parse_json(now.data);
  const std::string holder = title.is_object() && title["holder"].is_string() ? title["holder"] : "";
  throw Ousted("{} has taken it over", holder.empty() ? "Another daemon" : name_in(holder));
}

void Deed::write(Title next) {
  next.stamp = random_secret().substr(0, 16);
  const std::string text = encode_title(next);
  // A cluster of some 2.9 releases may accept two writes that expect one revision. With one id, it keeps only
  // the first.
  const std::string id = fmt::format("{}.{}", key(), revision_);
  revision_ = broker_.insist([&] {
    if (const auto revision = broker_.link.store(broker_.subject_of(key()), text, id, revision_))
      return *revision;
    // An earlier try may have been stored, and only its answer lost.
    const NatsLink::Stored now = broker_.get(key());
    if (now.data == text) return now.sequence;
    if (now.sequence != revision_) give_way(now);
    throw BrokerTrouble("a write is still being decided");
  });
  title_ = std::move(next);
}

void Deed::claim(const std::string& holder) {
  Title next = title_;
  next.holder = holder;
  write(std::move(next));
  term_ = revision_;
}

void Deed::verify() const {
  if (const NatsLink::Stored now = broker_.get(key()); now.sequence != revision_) give_way(now);
}

FeedState Deed::load() const {
  const std::string bytes = broker_.get_parts(title_.state, title_.parts);
  verify();  // or a later holder may have replaced some parts
  try {
    return decode_feed_state(bytes, "the state of " + feed_);
  } catch (const NewerFormat&) {
    throw;
  } catch (const std::exception& error) {
    throw DamagedState("{}", error.what());
  }
}

// Two sets of keys take turns, so the state that counts is never written over. They are this term's own, so
// neither is it by a daemon that has been ousted.
void Deed::commit(std::string_view state, const StreamPlace& place) {
  const std::string key = fmt::format("state.{}.{}.{}", feed_, term_, commits_ % 2);
  const Broker::Parts parts = broker_.put_parts(key, state);
  write({.holder = title_.holder, .place = place, .state = key, .parts = parts.count});
  if (commits_++ > 0 || parts.first_sequence < 2) return;
  try {
    broker_.link.purge(stream_of_bucket(broker_.names.state_bucket()),
                       broker_.subject_of("state." + feed_ + ".>"), parts.first_sequence);
  } catch (const BrokerTrouble&) {
    // The next term's removes them too.
  }
}

}  // namespace eigenwatch
