#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <vector>

#include "ingest/batch.h"
#include "io/file.h"

namespace eigenwatch {

// Puts readings in time order in bounded memory: sorted runs go to a temporary file and are merged.
class ExternalSorter {
 public:
  explicit ExternalSorter(std::size_t run_bytes = std::size_t{16} << 20) : run_bytes_(run_bytes) {}

  // Readings of one time come out by `source`, and then by `rank`.
  void add(const Readings& readings, std::uint32_t source, std::int64_t rank);

  void drain(const std::function<void(const Readings&, std::uint32_t source)>& sink);

 private:
  // In a spilled run, each key is followed by its values.
  struct Key {
    Time time;
    std::int64_t rank;
    std::uint32_t source;
    std::uint32_t first;
    std::uint32_t count;
    std::uint32_t offset;  // into `values_`, while in memory

    bool operator<(const Key& other) const {
      return std::tie(time, source, rank) < std::tie(other.time, other.source, other.rank);
    }
  };
  class Run;

  void spill();

  std::size_t run_bytes_;
  std::vector<Key> keys_;
  std::vector<double> values_;
  std::optional<File> spool_;
  std::vector<std::uint64_t> run_ends_;
};

}  // namespace eigenwatch
