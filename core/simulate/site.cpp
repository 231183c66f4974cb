#include "core/simulate/site.h"

#include <fmt/core.h>

#include <cmath>
#include <numbers>

namespace eigenwatch {

Site::Site(std::uint64_t seed, const Design& design) : random_(seed), design_(design) {
  const auto between = [&](std::size_t least, std::size_t most) {
    return least + static_cast<std::size_t>(random_.uniform(0, static_cast<double>(most - least + 1)));
  };
  for (std::size_t unit = 0; unit < design.units + design.lone_tags; ++unit) {
    const auto causes = static_cast<Index>(between(1, 3));
    for (std::size_t number = unit < design.units ? between(design.least_tags, design.most_tags) : 1;
         number > 0; --number) {
      const Eigen::Vector3d own =
          Eigen::Vector3d::NullaryExpr([&](Index i) { return i < causes ? random_.normal() : 0; });
      const Eigen::Vector3d shared = Eigen::Vector3d::NullaryExpr([&] { return random_.uniform(0.5, 1.5); });
      tags_.push_back({unit, number, own.normalized(), shared, random_.uniform(0.05, 0.3)});
      std::swap(tags_.back(), tags_[between(0, tags_.size() - 1)]);
    }
  }
  for (const Tag& tag : tags_) names_.push_back(fmt::format("U{}.T{}", tag.unit + 1, tag.number));
  causes_ = Eigen::Matrix3Xd::NullaryExpr(3, static_cast<Index>(design.units + design.lone_tags + 1),
                                          [&] { return random_.normal(); });
  readings_.resize(tags_.size());
}

const std::vector<double>& Site::next() {
  for (double& cause : causes_.reshaped())
    cause = design_.memory * cause + std::sqrt(1 - design_.memory * design_.memory) * random_.normal();
  days_ += to_seconds(kPeriod) / 86400;
  const Eigen::Vector3d shared(2 * std::sin(2 * std::numbers::pi * days_), std::sqrt(days_),
                               design_.weather * causes_(0, causes_.cols() - 1));
  for (std::size_t i = 0; i < tags_.size(); ++i) {
    const Tag& tag = tags_[i];
    readings_[i] = 50 + tag.own.dot(causes_.col(static_cast<Index>(tag.unit))) + tag.shared.dot(shared) +
                   tag.noise * random_.normal();
  }
  return readings_;
}

}  // namespace eigenwatch
