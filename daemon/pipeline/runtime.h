#pragma once

#include <set>

#include "daemon/pipeline/asset_pipeline.h"
#include "io/wakeup.h"

namespace eigenwatch {

struct ClusterStatus {
  std::string name;
  std::string daemon;
  std::set<std::string> daemons;
  std::vector<std::pair<std::string, std::optional<std::string>>> elsewhere;  // assets, and their owners
};

// Runs a daemon's pipelines: one for all of its assets, or one for each feed of a cluster that it owns.
class Runtime {
 public:
  using Assets = std::vector<const LiveAsset*>;

  virtual ~Runtime() = default;

  // These are for the main thread.
  virtual void start(const Config& config, ModelCache& cache) = 0;
  virtual void poll(const Wakeup& interrupt) = 0;  // does its part, or waits a moment
  virtual void finish() = 0;                       // returns once all that was accepted has been scored
  [[nodiscard]] virtual std::vector<std::string> addresses() const = 0;

  // After finish(), the assets whose models in service could not be stored.
  [[nodiscard]] virtual std::vector<std::string> assets_with_lost_models() const { return {}; }

  // A reload has three steps. The first only reads, on any thread. The second can be undone by calling it
  // with the old config. Both may throw an Error to refuse the config. The third cannot be refused or undone.
  virtual OpenedModels open_models(const Config& /*config*/, ModelCache& /*cache*/) { return {}; }
  virtual void connect(const Config& config) = 0;
  virtual void configure(const Config& config, ModelCache& cache, OpenedModels opened) = 0;

  // The rest is for any thread.

  // Calls `read` on the scoring thread.
  virtual void visit(const std::function<void(const Assets&)>& read) = 0;

  // These return once the action is stored, and throw an Error if it is refused.
  virtual std::string act(Action action, const AssetOperation& operation) = 0;
  virtual void record_action(const Action& action, const std::string& summary) = 0;

  // Why visit() shows no such asset.
  virtual std::string explain_absence(const std::string& asset) { return "there is no asset " + asset; }

  // Why it is not scoring. Empty if it is.
  [[nodiscard]] virtual std::string problem() const = 0;

  virtual std::optional<ClusterStatus> cluster_status() { return std::nullopt; }
  virtual void update_metrics() const = 0;
};

}  // namespace eigenwatch
