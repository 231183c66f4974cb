#pragma once

#include <fmt/format.h>

#include <string>
#include <vector>

#include "core/text.h"
#include "ingest/decode/encoder.h"
#include "tests/support/plant_data.h"

namespace eigenwatch::test {

// A drift, a leak and a dead sensor.
inline Rows troubled_plant() {
  Rows rows =
      simulate(60, 1200, [](Plant& plant, Index row) { plant.set_leak(row > 600 && row < 700 ? 1 : 0); });
  rows = with_fault(rows, {.sensor = 0, .fault = Fault::kDrift, .size = 3, .start = 100, .length = 200});
  return with_fault(rows, {.sensor = 5, .fault = Fault::kMissing, .start = 900, .length = 100});
}

inline std::vector<std::string> to_messages(const Rows& rows, const std::string& asset = "pump-1",
                                            Index first_row = 0) {
  const MessageEncoder encoder(asset, names_for(rows.cols()));
  std::vector<std::string> messages(rows.rows());
  for (Index row = 0; row < rows.rows(); ++row) {
    encoder.encode(
        {time_of(first_row + row), 0, {rows.row(row).data(), static_cast<std::size_t>(rows.cols())}},
        messages[row]);
  }
  return messages;
}

// The messages of rows `from` up to `to`.
inline std::vector<std::string> messages_between(const Rows& rows, Index from, Index to,
                                                 const std::string& asset = "pump-1") {
  return to_messages(rows.middleRows(from, to - from), asset, from);
}

// Calls `each(tag, time, value, good)` in time order. A missing reading is a plausible number of bad quality.
template <typename Each>
void for_each_reading(const Rows& rows, Each each) {
  for (Index row = 0; row < rows.rows(); ++row) {
    for (Index column = 0; column < rows.cols(); ++column) {
      const bool good = !is_missing(rows(row, column));
      each(plant_names()[column], format_time(time_of(row)), good ? rows(row, column) : 8.1, good);
    }
  }
}

}  // namespace eigenwatch::test
