#pragma once

#include <optional>
#include <string>
#include <vector>

#include "daemon/asset/live_asset.h"

namespace eigenwatch {

// Notices by the daemon's own clock that data has stopped: from an asset, from a whole input (which is one
// alert, however many assets it feeds), or that none has come since the start.
class StalenessMonitor {
 public:
  // Takes over its alerts that are open in the index. Total silence is reported under the name `all_inputs`.
  StalenessMonitor(const LiveAssets& assets, const std::vector<std::string>& inputs,
                   const AssetContext& context, const AlertIndex& alerts, const std::string& all_inputs);

  // Call when the assets or the inputs have changed.
  void configure(const std::vector<std::string>& inputs, const AlertIndex& alerts = {});

  void note_data(std::size_t asset, std::size_t input, SteadyTime now);

  // Call only with the inputs drained, so that the daemon's own backlog is never taken for silence.
  void check(SteadyTime now);

  // Says that no data could have come until now.
  void restart_timers(SteadyTime now);

 private:
  // An asset or an input.
  struct Subject {
    std::string name;
    SteadyTime last_data;
    std::optional<std::string> alert;
    std::optional<std::size_t> input;  // of an asset: the one that its last data came by
    std::size_t assets = 0;            // of an input: how many assets' last data came by it
    Duration longest_pause{};
  };

  void expect_on(std::size_t asset, std::size_t input);
  void raise(Subject& subject, std::string summary);
  void clear(Subject& subject, std::string reason = "Data is arriving.");
  void skip_maintenance(SteadyTime now);
  void check_never_seen(std::size_t asset, Duration quiet);

  const LiveAssets& assets_;
  const AssetContext& context_;
  std::vector<Subject> of_assets_;
  std::vector<Subject> of_inputs_;
  Subject all_;
  bool has_had_data_ = false;
};

}  // namespace eigenwatch
