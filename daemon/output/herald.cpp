#include "daemon/output/herald.h"

#include "core/text.h"

namespace eigenwatch {
namespace {

using namespace std::chrono_literals;

constexpr std::size_t kHeraldQueueBytes = 8 << 20;
constexpr std::size_t kItemBytes = 1024;

}  // namespace

Herald::Herald(const Config& config, Metrics& metrics)
    : metrics_(metrics),
      chronicle_(config, metrics),
      outlets_(config, chronicle_, metrics),
      queue_("audit", kHeraldQueueBytes, metrics) {
  chronicle_.consult([&](const Ledger& ledger) {
    for (const auto& [name, account] : ledger.accounts) {
      if (!account.standing.empty())
        metrics(Level::kAlerts, {name}).Set(static_cast<double>(account.standing.size()));
    }
  });
  thread_ = std::jthread([this] { work(); });
}

void Herald::adopt(const Config& config) {
  queue_.push({[this, audit = config.audit] {
    chronicle_.configure(audit);
    outlets_.forget_others();
  }});
}

void Herald::set_outputs(const std::vector<OutputSettings>& outputs) {
  auto [errand, answer] = errand_for([&] { outlets_.configure(outputs); });
  queue_.push({.then = std::move(errand)});
  await_answer(std::move(answer));
}

void Herald::submit(Entry entry, std::size_t bytes) {
  queue_.push({[this, entry = std::move(entry)] {
                for (Json& record : chronicle_.consult(std::cref(entry))) chronicle_.enter(std::move(record));
              }},
              kItemBytes + bytes);
}

void Herald::publish(std::string topic, std::string payload) {
  const std::size_t bytes = topic.size() + payload.size();
  queue_.push({.then = [this, topic = std::move(topic),
                        payload = std::move(payload)] { outlets_.publish(topic, payload); }},
              bytes);
}

void Herald::follow(std::function<void(std::uint64_t)> then, std::size_t bytes) {
  const auto sequence = std::make_shared<std::uint64_t>();
  queue_.push({[this, sequence] {
                 *sequence = chronicle_.consult([](const Ledger& ledger) { return ledger.sequence; });
               },
               [sequence, then = std::move(then)] { then(*sequence); }},
              kItemBytes + bytes);
}

void Herald::settle() {
  if (chronicle_.waited() > 1s || !queue_.await_room(0ms)) return;
  auto [errand, answer] = errand_for([] {});
  queue_.push({std::move(errand)}, kItemBytes);
  answer.wait_for(1s);
}

void Herald::await_written() {
  auto [errand, answer] = errand_for([] {});
  queue_.push({.then = std::move(errand)});
  await_answer(std::move(answer));
}

void Herald::publish_event(const Json& event) {
  outlets_.publish_event(event);
  const std::string asset = event["asset"];
  const std::string change = event["event"];
  const std::string cause = event["cause"];
  metrics_(Count::kEvents, {asset, change, cause}).Increment();
  const std::size_t standing =
      chronicle_.consult([&](const Ledger& ledger) { return ledger.account(asset).standing.size(); });
  metrics_(Level::kAlerts, {asset}).Set(static_cast<double>(standing));
  const std::string line = fmt::format("{}: {} {} alert {}: {}", asset, change, cause,
                                       event["id"].get<std::string>(), event["summary"].get<std::string>());
  change == name_of(Change::kRaised) ? log_warning(line) : log_info(line);
}

void Herald::work() {
  for (bool last = false; !last;) {
    std::vector<Errand> afterwards;
    // One sync serves all that has gathered.
    for (Item& item : queue_.pop_all(1s)) {
      if (item.enter) item.enter();
      if (item.then) afterwards.push_back(std::move(item.then));
    }
    last = queue_.finished();
    for (const Json& event : chronicle_.commit(last)) publish_event(event);
    for (const Errand& errand : afterwards) errand();
  }
  outlets_.finish();
}

void Herald::finish() {
  queue_.close();
  thread_.join();
}

void Herald::update_metrics() const {
  queue_.update_metrics();
  outlets_.update_metrics();
  metrics_(Level::kAuditWait).Set(to_seconds(chronicle_.waited()));
}

}  // namespace eigenwatch
