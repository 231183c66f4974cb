#pragma once

#include <cstdint>
#include <random>

namespace eigenwatch {

// Seeded draws, so that fits and simulations repeat.
class Random {
 public:
  explicit Random(std::uint64_t seed) : engine_(seed) {}

  double normal() { return normal_(engine_); }
  double uniform(double low, double high) {
    return std::uniform_real_distribution<double>(low, high)(engine_);
  }

 private:
  std::mt19937_64 engine_;
  std::normal_distribution<double> normal_;
};

// A standard normal draw that depends on `key` alone.
inline double repeatable_normal(std::uint64_t key) {
  std::seed_seq mixed{key, key >> 32};
  std::minstd_rand engine(mixed);
  return std::normal_distribution<double>()(engine);
}

}  // namespace eigenwatch
