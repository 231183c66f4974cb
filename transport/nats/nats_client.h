#pragma once

#include <atomic>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <stop_token>
#include <string>
#include <thread>
#include <vector>

#include "core/error.h"
#include "io/clock.h"
#include "transport/nats/nats_settings.h"

namespace eigenwatch {

// The broker did not answer, or would not do what was asked. It may later.
class BrokerError : public Error {
 public:
  using Error::Error;
};

struct NatsMessage {
  std::string subject;
  std::string data;
  std::string reply;
  std::string status;  // of one that the server sends in place of data

  // Of one that a consumer delivers.
  std::string consumer;
  std::uint64_t number = 0;  // among that consumer's deliveries; 0 if it has been delivered before
  std::uint64_t sequence = 0;
  std::uint64_t pending = 0;
  Time stored;
};

// A connection to a NATS cluster, made again whenever it is needed and has been lost. What waits for an
// answer throws a BrokerError after a few seconds. Thread-safe.
class NatsClient {
 public:
  // `take` is given what arrives on `subject`, on a thread of the library's.
  explicit NatsClient(NatsSettings settings, std::string subject = {},
                      std::function<void(NatsMessage)> take = {});
  NatsClient(const NatsClient&) = delete;
  NatsClient& operator=(const NatsClient&) = delete;
  ~NatsClient();

  void connect() { session(); }
  void reconfigure(const NatsSettings& settings);

  // Counts the connections made. What was on its way over an earlier one is lost.
  [[nodiscard]] std::uint64_t generation() const { return generation_; }

  // Never waits. Returns false if there is no connection.
  bool post(const std::string& subject, std::string_view data, const std::string& reply = {});

  // One that exists is left as it is. An `age` of zero keeps messages for ever.
  void ensure_stream(const std::string& name, const std::string& subjects, Duration age);
  void ensure_bucket(const std::string& name, Duration age);

  // Returns its sequence number. Null if the stream has a message with this `id`, or if the subject's last is
  // not the `expected` one, where 0 is for none.
  std::optional<std::uint64_t> store(const std::string& subject, std::string_view data,
                                     const std::string& id = {}, std::optional<std::uint64_t> expected = {});

  struct Stored {
    std::uint64_t sequence = 0;  // 0 if there is none
    std::string id;
    std::string data;
  };

  // From the stream's leader, as a replica may be behind.
  Stored last(const std::string& stream, const std::string& subject);

  std::optional<std::string> at(const std::string& stream, std::uint64_t sequence);

  struct Extent {
    std::optional<Time> first_stored;
    std::uint64_t first_sequence = 0;
    std::uint64_t last_sequence = 0;
    std::vector<std::string> subjects;  // those that were asked for
  };
  Extent extent(const std::string& stream, const std::string& subjects = {});

  // With `before`, only the messages with lower numbers.
  void purge(const std::string& stream, const std::string& subjects, std::uint64_t before = 0);

 private:
  struct Session;
  struct Listener;

  std::shared_ptr<Session> session();
  [[nodiscard]] std::shared_ptr<Session> current() const;

  NatsSettings settings_;
  std::string subject_;
  std::shared_ptr<Listener> listener_;
  std::mutex connecting_;
  SteadyTime next_try_;
  std::string refusal_;
  mutable std::mutex mutex_;
  std::shared_ptr<Session> session_;
  std::atomic<std::uint64_t> generation_ = 0;
};

// Tries until the broker does it, telling `on_failure` of each failure. Once stopped, it throws the last.
template <typename Attempt>
auto retry_until_stopped(const std::stop_token& stop,
                         const std::function<void(const std::string&)>& report_problem, Attempt attempt) {
  for (;; std::this_thread::sleep_for(std::chrono::milliseconds(200))) {
    try {
      return attempt();
    } catch (const BrokerError& problem) {
      if (stop.stop_requested()) throw;
      report_problem(problem.what());
    }
  }
}

}  // namespace eigenwatch
