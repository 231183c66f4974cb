#pragma once

#include <string>
#include <vector>

#include "core/linalg/matrix.h"
#include "core/random.h"
#include "core/time.h"

namespace eigenwatch {

// A simulated site, with its tags shuffled. Each unit's tags follow one to three causes of its own, and every
// tag also follows the same daily cycle and the same trend, which are stronger.
class Site {
 public:
  static constexpr Duration kPeriod = std::chrono::minutes(5);

  struct Design {
    std::size_t units = 40;
    std::size_t least_tags = 5;
    std::size_t most_tags = 50;
    std::size_t lone_tags = 0;  // each a unit of its own
    double memory = 0.95;       // of a cause, from one sample to the next
    double weather = 0;         // the strength of a random cause that all share
  };

  Site(std::uint64_t seed, const Design& design);

  // Like U7.T3, for the third tag of the seventh unit.
  [[nodiscard]] const std::vector<std::string>& names() const { return names_; }
  [[nodiscard]] std::size_t unit_of(std::size_t tag) const { return tags_[tag].unit; }

  const std::vector<double>& next();

 private:
  struct Tag {
    std::size_t unit;
    std::size_t number;
    Eigen::Vector3d own;     // the weights of its unit's causes
    Eigen::Vector3d shared;  // the weights of the day, the trend and the weather
    double noise;
  };

  Random random_;
  Design design_;
  std::vector<Tag> tags_;
  std::vector<std::string> names_;
  Eigen::Matrix3Xd causes_;  // of each unit, and last the weather
  std::vector<double> readings_;
  double days_ = 0;
};

}  // namespace eigenwatch
