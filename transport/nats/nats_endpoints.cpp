#include "transport/nats/nats_endpoints.h"

#include "io/digest.h"
#include "io/log.h"
#include "io/log_once.h"
#include "transport/base/queued_input.h"
#include "transport/nats/nats_names.h"

namespace eigenwatch {
namespace {

class NatsListener : public QueuedInput {
 public:
  explicit NatsListener(const NatsSettings& settings)
      : address_(settings.address()),
        link_(settings, NatsNames{settings.name}.readings("*"), [this](const NatsMessage& message) {
          arrive(message.subject.substr(message.subject.rfind('.') + 1), message.data, false);
        }) {
    try {
      link_.connect();
    } catch (const BrokerError& problem) {
      throw Error("{}: {}", address_, problem.what());
    }
  }
  NatsListener(const NatsListener&) = delete;
  NatsListener& operator=(const NatsListener&) = delete;
  ~NatsListener() override { stop_arrivals(); }

  [[nodiscard]] std::string address() const override { return address_; }

 private:
  std::string address_;
  NatsClient link_;
};

class NatsOutput : public ReliableOutput {
 public:
  explicit NatsOutput(const NatsSettings& settings)
      : address_(settings.address()), names_{settings.name}, link_(settings) {}

  bool publish(const std::string& topic, std::string_view payload) override {
    return link_.post(names_.values(topic), payload);
  }

  DeliveryResult deliver(std::span<const PublishedEvent> events, const std::stop_token& stop) override {
    const auto report_problem = [this](const std::string& problem) {
      has_stream_ = false;
      if (problem_log_.is_due(problem)) log_warning(fmt::format("{}: {}. Trying again.", address_, problem));
    };
    try {
      for (const PublishedEvent& event : events)
        retry_until_stopped(stop, report_problem, [&] { store(event); });
    } catch (const BrokerError&) {
      return DeliveryResult::kStopped;
    }
    problem_log_.reset();
    return DeliveryResult::kTaken;
  }

  // Reconnects, so that validated values go out again without waiting for an event.
  void repeat_open_alerts(std::span<const PublishedEvent> /*open_alerts*/,
                          const std::stop_token& /*stop*/) override {
    try {
      link_.connect();
    } catch (const BrokerError&) {
      // Delivering the next event logs the problem.
    }
  }
  [[nodiscard]] std::optional<Duration> repeat_interval() const override { return std::chrono::seconds(5); }

  [[nodiscard]] std::size_t events_per_delivery() const override { return 20; }
  [[nodiscard]] std::string address() const override { return address_; }

 private:
  void store(const PublishedEvent& event) {
    if (!std::exchange(has_stream_, true)) names_.ensure_events(link_);
    Json record{{"type", "alert"}};
    record.update(to_json(event));
    link_.store(names_.events("alert", event.asset), to_text(record),
                fmt::format("{}.{}", event.id, event.sequence));
  }

  std::string address_;
  NatsNames names_;
  NatsClient link_;
  bool has_stream_ = false;
  LogOnce problem_log_;
};

}  // namespace

std::unique_ptr<Input> open_nats_listener(const NatsSettings& settings) {
  return std::make_unique<NatsListener>(settings);
}

std::unique_ptr<ReliableOutput> open_nats_output(const NatsSettings& settings) {
  return std::make_unique<NatsOutput>(settings);
}

struct NatsSender::Connection {
  std::string address;
  NatsNames names;
  Duration timeout;
  Duration keep;
  NatsClient link;
  std::string run = random_secret().substr(0, 16);
  std::uint64_t sent = 0;

  void retry(const std::function<void()>& attempt) const {
    const auto give_up_in_time = [&, deadline = steady_now() + timeout](const std::string& problem) {
      if (steady_now() > deadline) throw Error("{}: {}", address, problem);
    };
    retry_until_stopped({}, give_up_in_time, attempt);
  }
};

NatsSender::NatsSender(const NatsSettings& settings, Duration timeout)
    : link_(new Connection{
          settings.address(), {settings.name}, timeout, settings.keep, NatsClient(settings)}) {}

NatsSender::~NatsSender() = default;

void NatsSender::send(std::string_view feed, std::string_view payload) {
  const std::string id = fmt::format("{}.{}", link_->run, ++link_->sent);
  const auto store = [&] { link_->link.store(link_->names.readings(nats_token(feed)), payload, id); };
  link_->retry([&] {
    try {
      store();
    } catch (const BrokerError&) {
      // Not beforehand, because a gateway's account may do nothing but publish readings.
      link_->names.ensure_readings(link_->link, link_->keep);
      store();
    }
  });
}

}  // namespace eigenwatch
