#pragma once

#include "daemon/asset/live_asset.h"
#include "daemon/events/event_log.h"
#include "io/wakeup.h"

namespace eigenwatch {

// The way from a daemon's inputs to its assets: all of them, or its share of a fleet's. The service's thread
// runs it, and any thread may ask.
class Runtime {
 public:
  using Assets = std::vector<const LiveAsset*>;

  virtual ~Runtime() = default;

  virtual void start(const Config& config, ModelCache& files) = 0;

  // Does the service's thread's part, or waits a moment for `interrupt`.
  virtual void poll(const Wakeup& interrupt) = 0;

  // Throws an Error if it cannot, and can be undone with the old config.
  virtual void connect(const Config& config) = 0;

  // Takes up what cannot be undone, once a config is sure to stay.
  virtual void configure(const Config& config, ModelCache& files) = 0;

  // Returns once all that was accepted has been scored and handed on.
  virtual void finish() = 0;

  [[nodiscard]] virtual std::vector<std::string> addresses() const = 0;

  // Calls `look` on the scoring thread.
  virtual void visit(const std::function<void(const Assets&)>& look) = 0;

  // These return once it is durable, and throw an Error if it is refused. note() only records.
  virtual std::string act(Action action) = 0;
  virtual void note(const Action& action, const std::string& summary) = 0;

  // Why there is no such asset here.
  virtual std::string explain_absence(const std::string& asset) { return "there is no asset " + asset; }

  // Why it does not score, or nothing.
  [[nodiscard]] virtual std::string problem() const = 0;

  // Null for a daemon that runs alone.
  virtual Json describe_cluster() { return {}; }

  virtual void update_metrics() const = 0;
};

constexpr std::chrono::seconds kLongestHealthyWait(5);

// For the service manager.
std::string status_line(std::size_t assets, const EventLog& event_log);

}  // namespace eigenwatch
