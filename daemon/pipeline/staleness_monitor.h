#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "daemon/asset/live_asset.h"

namespace eigenwatch {

// Notices silence by the daemon's own clock: of an asset, of a whole input (which is one alert, however
// many assets it feeds), and of an asset that has sent nothing since the start.
class StalenessMonitor {
 public:
  // Takes up its alerts that stand in the alert index. That nothing has arrived at all is told under the name
  // `all`.
  StalenessMonitor(const LiveAssets& assets, std::vector<std::string> inputs, AuditRecorder& recorder,
                   const AlertIndex& alert_index, const std::string& all);

  // Call when the assets or the inputs have changed.
  void configure(std::vector<std::string> inputs, const AlertIndex& alert_index = {});

  // For an asset that is known to have come by it, before this watch began.
  void expect_on(std::size_t asset, std::size_t input);

  void heard(std::size_t asset, std::size_t input, SteadyTime now);

  // Call only with the inputs drained, so that the daemon's own backlog is never taken for silence.
  void check(SteadyTime now);

  // Says that nothing could have been heard until now.
  void excuse(SteadyTime now);

 private:
  struct Subject {
    std::string name;
    SteadyTime heard;
    std::optional<std::string> alert;
    std::optional<std::size_t> input;  // of an asset: the last that it came by
    std::size_t assets = 0;            // of an input: how many last came by it
    Duration longest_pause{};
  };

  void raise(Subject& subject, std::string summary);
  void clear(Subject& subject, std::string reason = "Data is arriving.");
  void excuse_maintenance(SteadyTime now);
  void check_unheard(std::size_t asset, Duration quiet);

  const LiveAssets& assets_;
  AuditRecorder& recorder_;
  std::vector<Subject> of_assets_;
  std::vector<Subject> of_inputs_;
  Subject all_;
  bool any_heard_ = false;
};

}  // namespace eigenwatch
