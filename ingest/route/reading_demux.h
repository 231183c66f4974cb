#pragma once

#include <functional>
#include <vector>

#include "ingest/route/column_mapper.h"

namespace eigenwatch {

// Distributes the readings of many tags to the consumers that want them, at a cost that does not grow with
// the number of consumers.
class ReadingDemux {
 public:
  using Sink = std::function<void(std::size_t consumer, const Readings&)>;

  // There is a selection for each consumer, all of the same tags.
  ReadingDemux(const std::vector<Selection>& selections, Sink sink);

  // The selection with which the readings for dispatch() must be read.
  [[nodiscard]] const Selection& selection() const { return selection_; }

  void dispatch(const Readings& readings);

 private:
  struct Place {
    std::size_t consumer;
    std::size_t index;
  };
  struct Buffer {
    std::vector<double> values;
    std::size_t first = 0;
    std::size_t end = 0;
  };

  Sink sink_;
  Selection selection_;
  std::vector<std::vector<Place>> places_;  // of each tag that is wanted
  std::vector<Buffer> buffers_;
  std::vector<std::size_t> pending_consumers_;
};

}  // namespace eigenwatch
