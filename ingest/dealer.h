#pragma once

#include <functional>
#include <vector>

#include "ingest/arranger.h"

namespace eigenwatch {

// Deals the readings of many tags out to the takers that want them, at a cost that does not grow with the
// takers.
class Dealer {
 public:
  using Sink = std::function<void(std::size_t taker, const Readings&)>;

  // There is a selection for each taker, all of the same tags.
  Dealer(const std::vector<Selection>& selections, Sink sink);

  // The one by which the readings must come.
  [[nodiscard]] const Selection& selection() const { return selection_; }

  void deal(const Readings& readings);

 private:
  struct Place {
    std::size_t taker;
    std::size_t index;
  };
  struct Hand {
    std::vector<double> values;
    std::size_t first = 0;
    std::size_t end = 0;
  };

  Sink sink_;
  Selection selection_;
  std::vector<std::vector<Place>> places_;  // of each tag that is wanted
  std::vector<Hand> hands_;
  std::vector<std::size_t> dealt_to_;
};

}  // namespace eigenwatch
