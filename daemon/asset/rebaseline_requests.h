#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/monitor/monitor.h"
#include "store/checkpoint.h"

namespace eigenwatch {

// The sensors whose new baselines operators have asked for, and how many samples each needs.
class RebaselineRequests {
 public:
  static constexpr std::size_t kDefaultSamples = 100;

  struct Result {
    std::size_t sensor;
    double shift;
    std::string by;
  };

  RebaselineRequests() = default;
  explicit RebaselineRequests(std::vector<Checkpoint::Rebaseline> saved) : requests_(std::move(saved)) {}

  void add(Checkpoint::Rebaseline request) {
    std::erase_if(requests_, [&](const auto& earlier) { return earlier.sensor == request.sensor; });
    requests_.push_back(std::move(request));
  }

  // One whose offset the monitor has measured for long enough. Requests that it has dropped are forgotten.
  std::optional<Result> finished(const std::vector<Rebaselining>& measured) {
    std::erase_if(requests_, [&](const Checkpoint::Rebaseline& request) {
      return std::ranges::count(measured, request.sensor, &Rebaselining::sensor) == 0;
    });
    for (const auto& [sensor, sum, count] : measured) {
      auto request = std::ranges::find(requests_, sensor, &Checkpoint::Rebaseline::sensor);
      if (request == requests_.end()) request = requests_.insert(request, {sensor, kDefaultSamples});
      if (static_cast<std::size_t>(count) >= request->samples)
        return Result{sensor, sum / static_cast<double>(count), request->by};
    }
    return std::nullopt;
  }

  [[nodiscard]] const std::vector<Checkpoint::Rebaseline>& all() const { return requests_; }

 private:
  std::vector<Checkpoint::Rebaseline> requests_;
};

}  // namespace eigenwatch
