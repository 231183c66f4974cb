#include "ingest/dealer.h"

#include <algorithm>

namespace eigenwatch {

Dealer::Dealer(const std::vector<Selection>& selections, Sink sink)
    : sink_(std::move(sink)), selection_(selections.front().size()), hands_(selections.size()) {
  for (std::size_t tag = 0; tag < selection_.size(); ++tag) {
    std::vector<Place> places;
    for (std::size_t taker = 0; taker < selections.size(); ++taker) {
      if (!selections[taker][tag]) continue;
      const Place& place = places.emplace_back(Place{taker, *selections[taker][tag]});
      std::vector<double>& values = hands_[taker].values;
      values.resize(std::max(values.size(), place.index + 1), kAbsent);
    }
    if (places.empty()) continue;
    selection_[tag] = places_.size();
    places_.push_back(std::move(places));
  }
}

void Dealer::deal(const Readings& readings) {
  for (std::size_t i = 0; i < readings.values.size(); ++i) {
    if (is_absent(readings.values[i])) continue;
    for (const auto& [taker, index] : places_[readings.first + i]) {
      Hand& hand = hands_[taker];
      if (hand.end == 0) dealt_to_.push_back(taker);
      hand.first = hand.end == 0 ? index : std::min(hand.first, index);
      hand.end = std::max(hand.end, index + 1);
      hand.values[index] = readings.values[i];
    }
  }
  std::ranges::sort(dealt_to_);
  for (const std::size_t taker : dealt_to_) {
    Hand& hand = hands_[taker];
    const std::span<double> values = std::span(hand.values).subspan(hand.first, hand.end - hand.first);
    sink_(taker, {readings.time, hand.first, values});
    std::ranges::fill(values, kAbsent);
    hand.end = 0;
  }
  dealt_to_.clear();
}

}  // namespace eigenwatch
