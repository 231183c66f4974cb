#include "core/train/reservoir.h"

#include <algorithm>

namespace eigenwatch {
namespace {

// Multiples of the golden ratio: the lowest are spread evenly, and keep step with no daily cycle.
std::uint64_t rank(const Window& window) { return window.number * 0x9e37'79b9'7f4a'7c15; }

}  // namespace

void Reservoir::offer(const Window& window) {
  if (full()) {
    const auto last_choice = std::ranges::max_element(windows_, {}, rank);
    if (rank(*last_choice) < rank(window)) return;
    windows_.erase(last_choice);
  }
  windows_.push_back(window);
}

TrainingSet Reservoir::assemble(const Window& last, Index columns) const {
  TrainingSet set;
  set.values.resize(std::ssize(windows_) * Window::kRows + last.size(), columns);
  std::uint64_t expected = 0;
  const auto append = [&](const Window& window) {
    const Index first = std::ssize(set.times);
    set.values.middleRows(first, window.size()) = window.rows();
    set.times.insert(set.times.end(), window.times.begin(), window.times.end());
    set.follows.insert(set.follows.end(), window.follows.begin(), window.follows.end());
    if (window.number != expected) set.follows[first] = false;
    expected = window.number + 1;
  };
  std::ranges::for_each(windows_, append);
  if (last.size() > 0) append(last);
  return set;
}

}  // namespace eigenwatch
