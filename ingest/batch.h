#pragma once

#include <algorithm>
#include <boost/core/noinit_adaptor.hpp>
#include <cstdint>
#include <span>
#include <vector>

#include "core/align/aligner.h"

namespace eigenwatch {

// Decoded readings on their way from one stage to the next.
struct Batch {
  struct Entry {
    Time time;
    std::uint32_t source = 0;  // the file or the asset
    std::uint32_t first = 0;
    std::uint32_t count = 0;
    std::uint32_t offset = 0;  // into `values`
  };

  std::vector<Entry> entries;
  std::vector<double, boost::noinit_adaptor<std::allocator<double>>> values;

  // Adds an entry, and returns its values for the caller to fill. They start as kAbsent.
  [[gnu::always_inline]] std::span<double> add(Time time, std::size_t source, std::size_t first,
                                               std::size_t count) {
    const std::size_t offset = values.size();
    entries.emplace_back() = {time, static_cast<std::uint32_t>(source), static_cast<std::uint32_t>(first),
                              static_cast<std::uint32_t>(count), static_cast<std::uint32_t>(offset)};
    values.resize(offset + count);
    std::fill_n(values.data() + offset, count, kAbsent);
    return std::span(values).subspan(offset);
  }

  void add(const Readings& readings, std::size_t source) {
    std::ranges::copy(readings.values,
                      add(readings.time, source, readings.first, readings.values.size()).begin());
  }

  void drop_last() {
    values.resize(entries.back().offset);
    entries.pop_back();
  }

  [[nodiscard]] Readings readings(const Entry& entry) const {
    return {entry.time, entry.first, std::span(values).subspan(entry.offset, entry.count)};
  }
};

}  // namespace eigenwatch
