#pragma once

#include <deque>
#include <optional>
#include <string>
#include <vector>

#include "daemon/live_asset.h"

namespace eigenwatch {

// Notices silence by the daemon's own clock: of an asset, of a whole input (which is one alert, however
// many assets it feeds), and of an asset that has sent nothing since the start.
class SilenceWatch {
 public:
  SilenceWatch(std::deque<LiveAsset>& assets, std::vector<std::string> inputs, Herald& herald);

  void heard(std::size_t asset, std::size_t input, SteadyTime now);

  // Call only with the inputs drained, so that the daemon's own backlog is never taken for silence.
  void check(SteadyTime now);

 private:
  struct Subject {
    std::string name;
    SteadyTime heard;
    std::optional<std::size_t> input;  // of an asset: the last that it came by
    std::size_t assets = 0;            // of an input: how many last came by it
    std::optional<Event> alert;
  };

  void raise(Subject& subject, std::string summary);
  void clear(Subject& subject);

  std::deque<LiveAsset>& assets_;
  Herald& herald_;
  std::vector<Subject> of_assets_;
  std::vector<Subject> of_inputs_;
  Subject all_;
  bool any_heard_ = false;
};

}  // namespace eigenwatch
