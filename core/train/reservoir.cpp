#include "core/train/reservoir.h"

#include <algorithm>

namespace eigenwatch {
namespace {

// Multiples of the golden ratio: the lowest ranks are spread evenly, and do not align with any daily cycle.
std::uint64_t rank(const Window& window) { return window.number * 0x9e37'79b9'7f4a'7c15; }

}  // namespace

void offer(const Window& window, std::vector<Window>& reservoir, std::size_t capacity) {
  if (reservoir.size() >= capacity) {
    const auto last_choice = std::ranges::max_element(reservoir, {}, rank);
    if (rank(*last_choice) < rank(window)) return;
    reservoir.erase(last_choice);
  }
  reservoir.push_back(window);
}

TrainingSet assemble(const std::vector<Window>& reservoir, const Window& last, Index columns) {
  TrainingSet set;
  set.values.resize(std::ssize(reservoir) * Window::kRows + last.size(), columns);
  std::uint64_t expected = 0;
  const auto append = [&](const Window& window) {
    const Index first = std::ssize(set.times);
    set.values.middleRows(first, window.size()) = window.rows();
    set.times.insert(set.times.end(), window.times.begin(), window.times.end());
    set.follows.insert(set.follows.end(), window.follows.begin(), window.follows.end());
    if (window.number != expected) set.follows[first] = false;
    expected = window.number + 1;
  };
  std::ranges::for_each(reservoir, append);
  if (last.size() > 0) append(last);
  return set;
}

}  // namespace eigenwatch
