#include "ingest/route/column_mapper.h"

#include <algorithm>
#include <limits>
#include <utility>

namespace eigenwatch {

ColumnMapper::ColumnMapper(Selection places) : places_(std::move(places)) {
  while (unmoved_ < places_.size() && places_[unmoved_] == unmoved_) ++unmoved_;
}

Readings ColumnMapper::move(const Readings& from) {
  const auto places = std::span(places_).subspan(from.first, from.values.size());
  std::size_t first = std::numeric_limits<std::size_t>::max();
  std::size_t end = 0;
  for (std::size_t i = 0; i < places.size(); ++i) {
    if (!places[i] || is_absent(from.values[i])) continue;
    first = std::min(first, *places[i]);
    end = std::max(end, *places[i] + 1);
  }
  values_.assign(end > 0 ? end - first : 0, kAbsent);
  for (std::size_t i = 0; i < places.size(); ++i) {
    if (places[i] && !is_absent(from.values[i])) values_[*places[i] - first] = from.values[i];
  }
  return {from.time, first, values_};
}

}  // namespace eigenwatch
