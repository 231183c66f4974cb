#include "daemon/cluster/feed_consumer.h"

#include "io/digest.h"

namespace eigenwatch {
namespace {

using namespace std::chrono_literals;

constexpr Duration kPullLife = 2s;
constexpr Duration kAnswerTime = 1500ms;
constexpr Duration kLongestAnswerTime = 12s;
constexpr Duration kShortestCreation = 400ms;
constexpr Duration kLongestCreation = 3s;
constexpr std::size_t kMostCreating = 48;
constexpr Duration kConsumerLife = 30s;  // without a pull, as after a crash
constexpr std::size_t kMostInPull = 4096;
constexpr std::size_t kFirstGuessBytes = 64 << 10;

}  // namespace

FeedConsumer::FeedConsumer(Broker& broker, CreationThrottle& throttle, std::string feed,
                           StreamPosition position, Duration commit_every)
    : broker_(broker),
      throttle_(throttle),
      feed_(std::move(feed)),
      position_(position),
      commit_every_(commit_every),
      timeout_(kAnswerTime),
      usual_bytes_(kFirstGuessBytes) {}

// A consumer is called FEED_SUFFIX, and answers about it come to INBOX.KIND.CONSUMER.
std::string_view FeedConsumer::feed_of(const NatsMessage& message) {
  const std::string_view name = message.consumer.empty()
                                    ? std::string_view(message.subject).substr(message.subject.rfind('.') + 1)
                                    : message.consumer;
  return name.substr(0, name.rfind('_'));
}

bool FeedConsumer::request(std::string_view operation, const Json& body, std::string_view answer) {
  return broker_.client.post(
      fmt::format("$JS.API.CONSUMER.{}.{}.{}", operation, broker_.names.readings_stream(), consumer_),
      body.is_null() ? "" : to_text(body), fmt::format("{}.{}.{}", broker_.inbox, answer, consumer_));
}

void FeedConsumer::set_state(State next) {
  if (state_ == State::kCreating) --throttle_.creating;
  if (next == State::kCreating) ++throttle_.creating;
  state_ = next;
}

void FeedConsumer::delete_consumer() {
  if (!consumer_.empty()) request("DELETE", {}, "gone");
  consumer_.clear();
  set_state(State::kNoConsumer);
  is_drained_ = false;
}

// The lease record has the committed position, so the consumer can be a single copy in memory, which is quick
// to create.
void FeedConsumer::create() {
  generation_ = broker_.client.generation();
  consumer_ = feed_ + '_' + random_secret().substr(0, 12);
  delivered_ = 0;
  const Json config{{"durable_name", consumer_},
                    {"filter_subject", broker_.names.readings(feed_)},
                    {"deliver_policy", "by_start_sequence"},
                    {"opt_start_seq", position_.sequence + 1},
                    {"ack_policy", "all"},
                    {"ack_wait", (2 * commit_every_ + 10min).count()},
                    {"max_ack_pending", -1},
                    {"inactive_threshold", kConsumerLife.count()},
                    {"num_replicas", 1},
                    {"mem_storage", true}};
  request("DURABLE.CREATE", {{"stream_name", broker_.names.readings_stream()}, {"config", config}}, "made");
  set_state(State::kCreating);
}

void FeedConsumer::request_more(std::size_t bytes, SteadyTime now, SteadyTime caught_up_until) {
  if (state_ == State::kPulling && caught_up_until > due_) {
    timeout_ = std::min(2 * timeout_, kLongestAnswerTime);
    delete_consumer();
  } else if (state_ == State::kCreating && caught_up_until > created_ + throttle_.timeout) {
    throttle_.timeout = std::min(throttle_.timeout + throttle_.timeout / 32, kLongestCreation);
    delete_consumer();
  } else if (generation_ != broker_.client.generation()) {
    delete_consumer();
  }
  if (bytes == 0) {
    is_drained_ = false;
    return;
  }
  if (state_ == State::kNoConsumer && now >= due_ && throttle_.creating < kMostCreating) {
    create();
    created_ = now;
  } else if (state_ == State::kIdle) {
    awaited_ = std::clamp<std::size_t>(bytes / usual_bytes_, 1, kMostInPull);
    request("MSG.NEXT", {{"batch", awaited_}, {"expires", kPullLife.count()}}, "pulled");
    set_state(State::kPulling);
    due_ = now + kPullLife + timeout_;
  }
}

// A stream that has been made anew counts from 1 again, and has nothing as old as the position. If the older
// readings have only expired, its start is the right position too.
void FeedConsumer::note_oldest(Time stored) {
  if (position_.sequence == 0 || stored <= position_.stored) return;
  position_ = {};
  delete_consumer();
}

void FeedConsumer::take_answer(const NatsMessage& message, SteadyTime now) {
  if (message.status == "408") {  // the pull's time is up
    is_drained_ = pending_ == 0;
    timeout_ = kAnswerTime;
    set_state(State::kIdle);
    return;
  }
  Json answer = try_parse_json(message.data);
  if (state_ == State::kCreating && answer.is_object() && answer["num_pending"].is_number_unsigned()) {
    pending_ = answer["num_pending"];
    throttle_.timeout = std::clamp<Duration>(
        3 * (now - created_), std::max(kShortestCreation, throttle_.timeout * 3 / 4), kLongestCreation);
    set_state(State::kIdle);
    return;
  }
  if (answer.is_object() && answer["error"].is_object())
    broker_.report_problem(answer["error"].value("description", "no consumer"));
  delete_consumer();
  due_ = now + 300ms;
}

bool FeedConsumer::take(const NatsMessage& message, SteadyTime now) {
  if (message.consumer.empty() && message.subject.ends_with('.' + consumer_)) take_answer(message, now);
  if (message.consumer.empty() || message.consumer != consumer_) return false;
  if (message.number != ++delivered_) {
    delete_consumer();
    return false;
  }
  pending_ = message.pending;
  is_drained_ = pending_ == 0;
  usual_bytes_ = std::max((3 * usual_bytes_ + message.data.size()) / 4, message.data.size() + 256);
  due_ = std::max(due_, now + timeout_);
  if (--awaited_ == 0) set_state(State::kIdle);
  if (message.sequence <= position_.sequence) return false;  // from a replica that was behind
  position_ = {message.sequence, message.stored};
  ack_subject_ = message.reply;
  return true;
}

}  // namespace eigenwatch
