#pragma once

#include "daemon/cluster/broker.h"
#include "store/feed_state.h"

namespace eigenwatch {

// Another daemon has written the feed's lease record.
class LeaseLost : public Error {
 public:
  using Error::Error;
};

class DamagedState : public Error {
 public:
  using Error::Error;
};

// One daemon's right to write for one feed. Each write compares and sets the feed's lease record, so the
// right ends with the first write of another daemon, however long this one was paused. Then its calls throw a
// LeaseLost. For one thread at a time.
class FeedLease {
 public:
  // Reads the lease record. Throws a NewerFormat.
  FeedLease(Broker& broker, std::string feed);

  // As it was last read or written.
  [[nodiscard]] const LeaseRecord& lease_record() const { return lease_record_; }

  // What is wrong with the stored lease record. Empty unless it is damaged.
  [[nodiscard]] const std::string& damage() const { return damage_; }

  void claim(const std::string& owner);
  void release() { claim(""); }
  void verify() const;

  // Throws a DamagedState, or a NewerFormat.
  [[nodiscard]] FeedState load() const;

  // Stores the state and its stream position atomically.
  void commit(std::string_view state, const StreamPosition& position);

 private:
  void write(LeaseRecord next);
  [[nodiscard]] std::string key() const { return "title." + feed_; }
  [[noreturn]] void throw_lease_lost(const NatsClient::Stored& now) const;

  Broker& broker_;
  std::string feed_;
  LeaseRecord lease_record_;
  std::string damage_;
  std::uint64_t revision_ = 0;
  std::uint64_t term_ = 0;  // the revision of the claim
  std::uint64_t commits_ = 0;
};

}  // namespace eigenwatch
