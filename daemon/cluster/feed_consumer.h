#pragma once

#include "daemon/cluster/broker.h"
#include "store/feed_state.h"

namespace eigenwatch {

// Reads one feed in order, each reading once, through a durable consumer of its own. After any error or gap
// it creates a new consumer that starts at the next reading, because redelivery would come late and out of
// order. It never waits. For one thread.
class FeedConsumer {
 public:
  // Limits how many consumers a daemon creates at once, so that a slow broker is not overwhelmed. The timeout
  // repeats a request that went to a dead server.
  struct CreationThrottle {
    std::size_t creating = 0;
    Duration timeout = std::chrono::seconds(1);
  };

  FeedConsumer(Broker& broker, CreationThrottle& throttle, std::string feed, StreamPosition position,
               Duration commit_every);
  FeedConsumer(const FeedConsumer&) = delete;
  FeedConsumer& operator=(const FeedConsumer&) = delete;
  ~FeedConsumer() { delete_consumer(); }

  // The feed of a message that came to the broker's inbox.
  static std::string_view feed_of(const NatsMessage& message);

  // Returns whether it is the next reading.
  bool take(const NatsMessage& message, SteadyTime now);

  // Asks for about this many bytes more, if the last have come. All that came before `caught_up_until` has
  // been taken.
  void request_more(std::size_t bytes, SteadyTime now, SteadyTime caught_up_until);

  // When the stream's oldest reading was stored.
  void note_oldest(Time stored);

  // Whether the stream has lately had nothing more to give.
  [[nodiscard]] bool is_drained() const { return is_drained_; }
  [[nodiscard]] std::uint64_t backlog() const { return pending_; }
  [[nodiscard]] const StreamPosition& position() const { return position_; }

  // A message to this subject acknowledges all readings so far.
  [[nodiscard]] const std::string& ack_subject() const { return ack_subject_; }

 private:
  enum class State { kNoConsumer, kCreating, kIdle, kPulling };

  void set_state(State next);
  void delete_consumer();
  void create();
  void take_answer(const NatsMessage& message, SteadyTime now);
  bool request(std::string_view operation, const Json& body, std::string_view answer);

  Broker& broker_;
  CreationThrottle& throttle_;
  std::string feed_;
  StreamPosition position_;
  Duration commit_every_;
  std::string consumer_;
  std::string ack_subject_;
  State state_ = State::kNoConsumer;
  Duration timeout_;  // for a pull's answer; it doubles with each that does not come
  SteadyTime created_;
  SteadyTime due_;  // when a pull's answer is overdue, or the next try may be
  std::uint64_t generation_ = 0;
  std::uint64_t delivered_ = 0;
  std::uint64_t awaited_ = 0;
  std::uint64_t pending_ = 0;
  std::size_t usual_bytes_;
  bool is_drained_ = false;
};

}  // namespace eigenwatch
