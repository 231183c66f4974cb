#pragma once

#include "io/log_once.h"
#include "transport/nats/nats_names.h"

namespace eigenwatch {

// The cluster's streams and buckets in JetStream. Its calls retry until they succeed or it is closed.
// Thread-safe.
class Broker {
 public:
  // `take` is called with each message that arrives on the inbox subject.
  Broker(const NatsSettings& settings, std::function<void(NatsMessage)> take);

  const NatsNames names;
  const std::string address;
  const std::string inbox;
  NatsClient client;

  template <typename Attempt>
  auto retry(Attempt attempt) {
    return retry_until_stopped(closing_.get_token(), std::bind_front(&Broker::report_problem, this), attempt);
  }

  // Entries of the state bucket.
  NatsClient::Stored get(const std::string& key);
  [[nodiscard]] std::string subject_of(const std::string& key) const {
    return subject_of_key(names.state_bucket(), key);
  }

  // A value of any length is stored in numbered parts, since a message's size is limited.
  struct Parts {
    std::size_t count = 0;
    std::uint64_t first_sequence = 0;
  };
  Parts put_parts(const std::string& key, std::string_view bytes);
  std::string get_parts(const std::string& key, std::size_t count);

  // Logs each kind of problem at most once a minute.
  void report_problem(const std::string& problem);
  [[nodiscard]] std::string last_problem() const;

  // From now on, a call that fails throws a BrokerError.
  void close() { closing_.request_stop(); }

 private:
  std::stop_source closing_;
  mutable std::mutex mutex_;
  std::string problem_ = "no answer yet";
  LogOnce problem_log_;
};

}  // namespace eigenwatch
