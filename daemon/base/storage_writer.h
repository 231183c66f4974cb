#pragma once

#include <atomic>
#include <functional>
#include <memory>

#include "config/config.h"
#include "core/monitor/alert_trend_scheduler.h"
#include "daemon/base/task_queue.h"
#include "io/log_once.h"
#include "store/alert_trend_store.h"
#include "store/checkpoint.h"
#include "store/recording.h"

namespace eigenwatch {

// Writes the checkpoints, the recording and the alerts' trends on a thread of its own, so that scoring does
// not wait for the disk. Thread-safe.
class StorageWriter {
 public:
  StorageWriter(const Config& config, Metrics& metrics, const Clock& clock);

  void configure(const Config& config);

  // Whether a routine checkpoint may be taken now. They come one at a time, and the larger they are the more
  // rarely, so that many assets do not wear out the disk. After a yes, the answer is no until the next
  // save().
  bool try_reserve_checkpoint(SteadyTime now);

  // `then` is called once it has been written, or has failed to be. A null checkpoint writes nothing.
  void save(std::shared_ptr<const Checkpoint> checkpoint, bool durable, std::function<void()> then);

  void record(std::string lines);

  void save_alert_trend(std::shared_ptr<const PreparedModel> model, SampleSeries series,
                        AlertTrendScheduler::Subject subject);
  [[nodiscard]] const AlertTrendStore& alert_trends() const { return alert_trends_; }

  // Returns once everything is on the disk.
  void finish();

  void update_metrics() const { tasks_.update_metrics(); }

 private:
  void attempt(const std::string& kind, const std::function<void()>& write);

  Path state_dir_;
  Metrics& metrics_;
  const Clock& clock_;
  AlertTrendStore alert_trends_;
  Duration every_{};
  std::optional<RecordSettings> record_settings_;
  std::optional<Recording> recording_;
  std::map<std::string, LogOnce> failure_logs_;  // by the kind of file
  std::atomic<SteadyTime> next_checkpoint_;
  TaskQueue tasks_;
};

}  // namespace eigenwatch
