#pragma once

#include <atomic>
#include <functional>
#include <memory>
#include <thread>

#include "config/config.h"
#include "core/monitor/alert_trend_scheduler.h"
#include "daemon/base/stage_queue.h"
#include "store/alert_trend_store.h"
#include "store/checkpoint.h"
#include "store/recording.h"

namespace eigenwatch {

// Writes the checkpoints, the recording and the alerts' trends, on a thread of its own, so that scoring does
// not wait for the disk. Thread-safe.
class StorageWriter {
 public:
  StorageWriter(const Config& config, Metrics& metrics);
  StorageWriter(const StorageWriter&) = delete;
  StorageWriter& operator=(const StorageWriter&) = delete;
  ~StorageWriter() { queue_.close(); }

  void configure(const Config& config);

  // Whether a routine checkpoint may be taken now. They come one at a time, and the larger the rarer, so
  // that a fleet does not wear out the disk. Once this says yes, it says no until the next save().
  bool grants_checkpoint(SteadyTime now);

  // `then` is called once it has been written, or has failed to be.
  void save(std::shared_ptr<const Checkpoint> checkpoint, bool durable, std::function<void()> then);

  void record(std::string lines);

  void save_alert_trend(std::shared_ptr<const PreparedModel> model, SampleSeries series,
                        AlertTrendScheduler::Subject subject);
  [[nodiscard]] const AlertTrendStore& alert_trends() const { return alert_trends_; }

  // Returns once everything is on the disk.
  void finish();

  void update_metrics() const { queue_.update_metrics(); }

 private:
  void attempt(const std::string& kind, const std::function<void()>& write);

  Path state_dir_;
  Metrics& metrics_;
  AlertTrendStore alert_trends_;
  Duration every_{};
  std::optional<RecordSettings> record_settings_;
  std::optional<Recording> recording_;
  std::set<std::string> failing_;
  std::atomic<SteadyTime> next_checkpoint_;
  StageQueue<std::function<void()>> queue_;
  std::jthread thread_;
};

}  // namespace eigenwatch
