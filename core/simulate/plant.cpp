#include "core/simulate/plant.h"

#include <fmt/core.h>

#include <cmath>
#include <numbers>
#include <string_view>

namespace eigenwatch {
namespace {

struct Design {
  std::string_view kind;
  double nominal;
  double spread;
  std::array<double, 3> weights;  // load, ambient, supply
  double response;
  double noise;
  double leak;
};

constexpr std::array<Design, 12> kUnit{{
    {"TI", 71.0, 2.0, {0.80, 0.60, 0.00}, 0.6, 0.06, 0.0},     // motor winding
    {"TI", 58.0, 1.5, {0.60, 0.80, 0.00}, 0.6, 0.06, 0.0},     // bearing
    {"TI", 34.0, 1.2, {0.20, 0.95, 0.20}, 0.7, 0.07, 0.0},     // discharge
    {"PI", 2.10, 0.08, {-0.45, 0.00, 0.90}, 1.0, 0.08, -0.9},  // suction
    {"PI", 9.40, 0.30, {0.70, -0.10, 0.70}, 1.0, 0.07, -1.6},  // discharge
    {"PI", 8.10, 0.25, {0.45, -0.10, 0.88}, 0.9, 0.08, -2.2},  // header
    {"FI", 120.0, 6.0, {0.97, 0.00, 0.25}, 1.0, 0.07, 1.8},    // inlet
    {"FI", 112.0, 5.5, {0.95, 0.05, 0.30}, 0.9, 0.07, -1.7},   // outlet
    {"FI", 8.0, 0.6, {0.30, 0.55, 0.78}, 0.8, 0.10, 0.8},      // cooling water
    {"VI", 2.8, 0.25, {0.90, 0.20, -0.35}, 1.0, 0.15, 1.1},    // drive end
    {"VI", 2.1, 0.20, {0.85, 0.35, -0.35}, 1.0, 0.15, 0.0},    // free end
    {"VI", 1.4, 0.15, {0.70, -0.20, -0.65}, 1.0, 0.18, 1.4},   // casing
}};

constexpr std::size_t kSharedCauses = 2;
constexpr double kCauseMemory = 0.9;
constexpr double kHeavyTail = 5;
constexpr int kWarmUp = 50;

}  // namespace

Plant::Plant(std::uint64_t seed, std::size_t sensors, std::uint64_t design)
    : random_(seed),
      causes_(kSharedCauses + (sensors + kUnit.size() - 1) / kUnit.size()),
      readings_(sensors) {
  Random variation(design);
  for (std::size_t i = 0; i < sensors; ++i) {
    const Design& like = kUnit[i % kUnit.size()];
    const std::size_t unit = i / kUnit.size();
    names_.push_back(fmt::format("{}-{}{:02}", like.kind, unit + 1, i % 3 + 1));
    Instrument sensor{like.nominal,  like.spread, like.weights,
                      like.response, like.noise,  unit == 0 ? like.leak : 0};
    for (double& weight : sensor.weights) weight += unit > 0 || design > 0 ? variation.uniform(-0.2, 0.2) : 0;
    sensors_.push_back(sensor);
  }
  for (int i = 0; i < kWarmUp; ++i) next();
}

const std::vector<double>& Plant::next() {
  for (double& cause : causes_)
    cause = kCauseMemory * cause + std::sqrt(1 - kCauseMemory * kCauseMemory) * random_.normal();
  const double season = realism_.season == 0
                            ? 0
                            : -realism_.season * std::cos(2 * std::numbers::pi * sample_++ / realism_.year);
  for (std::size_t i = 0; i < sensors_.size(); ++i) {
    Instrument& sensor = sensors_[i];
    const double load = causes_[kSharedCauses + i / kUnit.size()] + load_;
    // Some bend up and some down, so that no straight line fits them all.
    const double bend = realism_.curvature * (static_cast<double>(i % 3) - 1);
    const double target = sensor.weights[0] * load + sensor.weights[1] * (causes_[0] + season) +
                          bend * load * load + sensor.weights[2] * causes_[1] + sensor.leak * leak_;
    sensor.state += sensor.response * (target - sensor.state);
    double noise = sensor.noise * random_.normal();
    if (realism_.heavy_tails > 0 && random_.uniform(0, 1) < realism_.heavy_tails) noise *= kHeavyTail;
    if (realism_.ageing > 0) sensor.aged += realism_.ageing / std::sqrt(realism_.year) * random_.normal();
    readings_[i] = sensor.nominal + sensor.spread * (sensor.state + sensor.aged + noise);
  }
  return readings_;
}

}  // namespace eigenwatch
