#pragma once

#include <array>
#include <cstddef>
#include <string_view>

// The channels of evidence behind the sample score. docs/method.md explains them. Model files store a limit
// for each by name.
namespace eigenwatch {

// The three views of a sample, each with its own relations between the sensors.
enum View : std::size_t {
  kLevel,   // the readings
  kChange,  // each reading less its prediction from its own recent past
  kTrend,   // the readings again, under the relations that hold between their slow averages
};
constexpr std::size_t kViews = 3;

// How many past samples predict a sensor's next.
constexpr std::size_t kLags = 2;

constexpr float kFastWeight = 0.1F;
constexpr float kSlowWeight = 0.02F;

// The noise chart averages blocks of this many samples, and gives the newest block this weight.
constexpr int kJitterBlock = 8;
constexpr float kJitterWeight = 0.25F;

struct Channel {
  std::string_view name;
  View view;
  float weight;  // of the newest sample in the moving average; 1 for no averaging
  bool squared;

  [[nodiscard]] constexpr bool averaged() const { return weight < 1; }
};

// Evidence on one sensor, from its residual against all the others.
inline constexpr std::array kSensorChannels{
    Channel{"level", kLevel, 1, false},           Channel{"jump", kChange, 1, false},
    Channel{"creep", kTrend, kSlowWeight, false}, Channel{"scatter", kLevel, kFastWeight, true},
    Channel{"noise", kChange, kSlowWeight, true},
};
constexpr std::size_t kLevelChannel = 0;
constexpr std::size_t kJumpChannel = 1;
constexpr std::size_t kCreepChannel = 2;
constexpr std::size_t kNoiseChannel = 4;

// Evidence on the whole asset, from the squared Mahalanobis distance.
inline constexpr std::array kAssetChannels{
    Channel{"distance", kLevel, 1, true},
    Channel{"displacement", kLevel, kFastWeight, true},
    Channel{"unrest", kChange, kFastWeight, true},
    Channel{"strain", kLevel, kSlowWeight, true},
};
constexpr std::ptrdiff_t kDisplacementChannel = 1;

}  // namespace eigenwatch
