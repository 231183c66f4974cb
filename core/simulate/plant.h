#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include "core/random.h"

namespace eigenwatch {

// The ways in which real plants differ from a textbook's. Each is off at 0.
struct RealismOptions {
  double season = 0;       // how far the ambient temperature swings over a year, in its standard deviations
  double year = 8760;      // in samples
  double ageing = 0;       // how far each sensor wanders in a year, in its standard deviations
  double curvature = 0;    // of the sensors' response to the load; 0.1 is marked
  double heavy_tails = 0;  // the share of readings whose noise is five times as large
};

// A simulated pump station. Temperatures, pressures, flows and vibrations follow a few hidden causes
// (load, ambient temperature, supply pressure), each with its own lag and noise.
class Plant {
 public:
  // `seed` sets the random run, and `design` selects the plant: runs with the same design fit the same model.
  // Sensors after the first twelve belong to further units like the first, each with its own load.
  explicit Plant(std::uint64_t seed, std::size_t sensors = 12, std::uint64_t design = 0);

  [[nodiscard]] const std::vector<std::string>& names() const { return names_; }

  // A sensor's standard deviation in normal running, roughly.
  [[nodiscard]] double spread(std::size_t sensor) const { return sensors_[sensor].spread; }

  // Moves the load's set-point, in standard deviations of its normal wander. All sensors follow.
  void set_load(double load) { load_ = load; }

  // Opens a leak, which breaks the balance between the first unit's flows and pressures. 1 is a clear one.
  void set_leak(double leak) { leak_ = leak; }

  // The year begins in midwinter.
  void set_realism(const RealismOptions& realism) { realism_ = realism; }

  const std::vector<double>& next();

 private:
  static constexpr std::size_t kCauses = 3;

  struct Instrument {
    double nominal;
    double spread;
    std::array<double, kCauses> weights;
    double response;  // the share of a change that shows after one sample
    double noise;
    double leak;
    double state = 0;
    double aged = 0;
  };

  Random random_;
  std::vector<std::string> names_;
  std::vector<Instrument> sensors_;
  std::vector<double> causes_;  // ambient and supply, then each unit's load
  std::vector<double> readings_;
  RealismOptions realism_;
  double sample_ = 0;
  double load_ = 0;
  double leak_ = 0;
};

}  // namespace eigenwatch
