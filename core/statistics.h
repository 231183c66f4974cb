#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <vector>

// Small statistical helpers.
namespace eigenwatch {

// Reorders `values`, which must not be empty.
template <typename T>
T quantile(std::vector<T>& values, double share) {
  const auto nth = values.begin() + std::lround(share * static_cast<double>(values.size() - 1));
  std::nth_element(values.begin(), nth, values.end());
  return *nth;
}

template <typename T>
T median(std::vector<T> values) {
  return quantile(values, 0.5);
}

inline double square(double value) { return value * value; }

}  // namespace eigenwatch
