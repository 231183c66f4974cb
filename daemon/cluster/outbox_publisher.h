#pragma once

#include "daemon/cluster/feed_lease.h"

namespace eigenwatch {

// Puts a feed's committed records into the event stream: in order, and once each, whichever daemons try and
// however late. For one thread at a time. Its calls throw a LeaseLost.
class OutboxPublisher {
 public:
  OutboxPublisher(Broker& broker, const FeedLease& lease) : broker_(broker), lease_(lease) {}

  // How many of the state's records an earlier owner has published.
  std::size_t count_published(const FeedState& state);

  void publish(const FeedState& state, std::size_t from);

 private:
  struct Last {
    std::uint64_t sequence = 0;
    std::string id;
  };

  [[nodiscard]] std::string subject_of(const Json& record) const;
  const Last& last_on(const std::string& subject);
  bool has(const FeedState& state, std::size_t index);

  Broker& broker_;
  const FeedLease& lease_;
  std::map<std::string, Last> last_;  // by subject
};

}  // namespace eigenwatch
