#include "ingest/route/reading_demux.h"

#include <algorithm>

namespace eigenwatch {

ReadingDemux::ReadingDemux(const std::vector<Selection>& selections, Sink sink)
    : sink_(std::move(sink)), selection_(selections.front().size()), buffers_(selections.size()) {
  for (std::size_t tag = 0; tag < selection_.size(); ++tag) {
    std::vector<Place> places;
    for (std::size_t consumer = 0; consumer < selections.size(); ++consumer) {
      if (!selections[consumer][tag]) continue;
      const Place& place = places.emplace_back(Place{consumer, *selections[consumer][tag]});
      std::vector<double>& values = buffers_[consumer].values;
      values.resize(std::max(values.size(), place.index + 1), kAbsent);
    }
    if (places.empty()) continue;
    selection_[tag] = places_.size();
    places_.push_back(std::move(places));
  }
}

void ReadingDemux::dispatch(const Readings& readings) {
  for (std::size_t i = 0; i < readings.values.size(); ++i) {
    if (is_absent(readings.values[i])) continue;
    for (const auto& [consumer, index] : places_[readings.first + i]) {
      Buffer& buffer = buffers_[consumer];
      if (buffer.end == 0) pending_consumers_.push_back(consumer);
      buffer.first = buffer.end == 0 ? index : std::min(buffer.first, index);
      buffer.end = std::max(buffer.end, index + 1);
      buffer.values[index] = readings.values[i];
    }
  }
  std::ranges::sort(pending_consumers_);
  for (const std::size_t consumer : pending_consumers_) {
    Buffer& buffer = buffers_[consumer];
    const std::span<double> values =
        std::span(buffer.values).subspan(buffer.first, buffer.end - buffer.first);
    sink_(consumer, {readings.time, buffer.first, values});
    std::ranges::fill(values, kAbsent);
    buffer.end = 0;
  }
  pending_consumers_.clear();
}

}  // namespace eigenwatch
