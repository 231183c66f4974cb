#pragma once

#include <utility>

#include "daemon/clock.h"
#include "daemon/output/scribe.h"

namespace eigenwatch {

// Keeps a feed's records until they are committed with the state that they led to. For one thread.
class Docket : public Scribe {
 public:
  using Publish = std::function<void(std::string topic, std::string payload)>;

  Docket(Ledger ledger, std::string daemon, Publish publish)
      : ledger_(std::move(ledger)), daemon_(std::move(daemon)), publish_(std::move(publish)) {}

  void publish(std::string topic, std::string payload) override {
    publish_(std::move(topic), std::move(payload));
  }

  [[nodiscard]] const Ledger& ledger() const { return ledger_; }
  [[nodiscard]] std::size_t size() const { return records_.size(); }
  std::vector<Json> take_records() { return std::exchange(records_, {}); }

 private:
  void submit(Entry entry, std::size_t /*bytes*/) override {
    for (Json& record : entry(ledger_)) {
      ledger_.number(record, wall_now());
      record["daemon"] = daemon_;
      ledger_.enter(record);
      records_.push_back(std::move(record));
    }
  }

  Ledger ledger_;
  std::string daemon_;
  Publish publish_;
  std::vector<Json> records_;
};

}  // namespace eigenwatch
