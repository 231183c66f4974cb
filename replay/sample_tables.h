#pragma once

#include <optional>

#include "core/monitor/monitor.h"
#include "replay/row_writer.h"

namespace eigenwatch {

// Writes the replay outputs that have one line per sample: the scores and the validated readings.
class SampleTables {
 public:
  // Either may be null.
  SampleTables(const Model& model, OutputFile* scores, OutputFile* validated);

  void add(Time time, const Assessment& assessment, Monitor& monitor) {
    if (scores_) add_scores(time, assessment, monitor.pca_statistics());
    if (validated_) add_validated(time, monitor);
  }

  void finish();

 private:
  void add_scores(Time time, const Assessment& assessment, const PcaStatistics& pca_statistics);
  void add_validated(Time time, const Monitor& monitor);

  std::optional<RowWriter> scores_;
  std::optional<RowWriter> validated_;
};

}  // namespace eigenwatch
