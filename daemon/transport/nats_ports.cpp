#include "daemon/transport/nats_ports.h"

#include "daemon/journal.h"
#include "daemon/transport/nats_names.h"
#include "daemon/transport/queued_input.h"
#include "io/digest.h"

namespace eigenwatch {
namespace {

class Overhearing : public QueuedInput {
 public:
  explicit Overhearing(const NatsSettings& settings)
      : address_(address_of(settings)),
        link_(settings, NatsNames{settings.name}.readings("*"), [this](const NatsMessage& message) {
          arrive(message.subject.substr(message.subject.rfind('.') + 1), message.data, false);
        }) {
    try {
      link_.connect();
    } catch (const BrokerTrouble& trouble) {
      throw Error("{}: {}", address_, trouble.what());
    }
  }
  Overhearing(const Overhearing&) = delete;
  Overhearing& operator=(const Overhearing&) = delete;
  ~Overhearing() override { stop_arrivals(); }

  [[nodiscard]] std::string address() const override { return address_; }

 private:
  std::string address_;
  NatsLink link_;
};

class NatsOutput : public ConfirmingPort {
 public:
  explicit NatsOutput(const NatsSettings& settings)
      : address_(address_of(settings)), names_{settings.name}, link_(settings) {}

  bool publish(const std::string& topic, std::string_view payload) override {
    return link_.post(names_.values(topic), payload);
  }

  Receipt deliver(std::span<const Json> events, const std::stop_token& stop) override {
    const auto complain = [this](const std::string& trouble) {
      has_stream_ = false;
      if (std::exchange(trouble_, trouble) != trouble)
        log_warning(fmt::format("{}: {}. Trying again.", address_, trouble));
    };
    try {
      for (const Json& event : events) persist(stop, complain, [&] { store(event); });
    } catch (const BrokerTrouble&) {
      return Receipt::kStopped;
    }
    trouble_.clear();
    return Receipt::kTaken;
  }

  // It is also when a lost connection is made again, for the validated values.
  void remind(std::span<const Json> /*standing*/, const std::stop_token& /*stop*/) override {
    try {
      link_.connect();
    } catch (const BrokerTrouble&) {
      // The next event tells of it.
    }
  }
  [[nodiscard]] std::optional<Duration> reminder_interval() const override { return std::chrono::seconds(5); }

  [[nodiscard]] std::size_t events_per_delivery() const override { return 20; }
  [[nodiscard]] std::string address() const override { return address_; }

 private:
  void store(const Json& event) {
    if (!std::exchange(has_stream_, true)) names_.ensure_events(link_);
    Json record{{"type", "alert"}};
    record.update(event);
    link_.store(names_.events("alert", event["asset"].get<std::string>()), to_text(record),
                fmt::format("{}.{}", event["id"].get<std::string>(), to_text(event["sequence"])));
  }

  std::string address_;
  NatsNames names_;
  NatsLink link_;
  bool has_stream_ = false;
  std::string trouble_;
};

}  // namespace

std::unique_ptr<InputPort> overhear_nats(const NatsSettings& settings) {
  return std::make_unique<Overhearing>(settings);
}

std::unique_ptr<ConfirmingPort> open_nats_output(const NatsSettings& settings) {
  return std::make_unique<NatsOutput>(settings);
}

struct NatsSender::Link {
  std::string address;
  NatsNames names;
  Duration patience;
  NatsLink link;
  std::string run = random_secret().substr(0, 16);
  std::uint64_t sent = 0;

  void insist(const std::function<void()>& attempt) const {
    const auto give_up_in_time = [&, deadline = steady_now() + patience](const std::string& trouble) {
      if (steady_now() > deadline) throw Error("{}: {}", address, trouble);
    };
    persist({}, give_up_in_time, attempt);
  }
};

NatsSender::NatsSender(const NatsSettings& settings, Duration patience)
    : link_(new Link{address_of(settings), {settings.name}, patience, NatsLink(settings)}) {
  link_->insist([&] { link_->names.ensure_readings(link_->link, settings.keep); });
}

NatsSender::~NatsSender() = default;

void NatsSender::send(std::string_view feed, std::string_view payload) {
  const std::string id = fmt::format("{}.{}", link_->run, ++link_->sent);
  link_->insist([&] { link_->link.store(link_->names.readings(nats_token(feed)), payload, id); });
}

}  // namespace eigenwatch
