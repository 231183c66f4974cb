#include "daemon/base/storage_writer.h"

#include <fcntl.h>

#include "web/trend_json.h"

namespace eigenwatch {
namespace {

constexpr std::size_t kStorageQueueBytes = 16 << 20;
// On average, checkpoints write at most this much in each `checkpoint_every`.
constexpr double kBytesPerInterval = 2.5e6;

}  // namespace

StorageWriter::StorageWriter(const Config& config, Metrics& metrics, const Clock& clock)
    : state_dir_(config.state_dir),
      metrics_(metrics),
      clock_(clock),
      alert_trends_(state_dir_),
      tasks_("storage", kStorageQueueBytes, metrics) {
  configure(config);
}

void StorageWriter::configure(const Config& config) {
  tasks_.post([this, every = config.checkpoint_every, record = config.record] {
    every_ = every;
    if (std::exchange(record_settings_, record) == record) return;
    recording_.reset();
    if (record) recording_.emplace(state_dir_ / "recording", record->file_bytes, record->files);
  });
}

void StorageWriter::attempt(const std::string& kind, const std::function<void()>& write) {
  try {
    write();
    if (failure_logs_[kind].reset()) log_info(fmt::format("The {} is being written again.", kind));
  } catch (const std::exception& error) {
    metrics_(CounterId::kWriteFailures, {kind}).Increment();
    if (failure_logs_[kind].is_due())
      log_error(fmt::format("The {} cannot be written: {}", kind, error.what()));
  }
}

bool StorageWriter::try_reserve_checkpoint(SteadyTime now) {
  SteadyTime next = next_checkpoint_;
  return now >= next && next_checkpoint_.compare_exchange_strong(next, SteadyTime::max());
}

void StorageWriter::save(std::shared_ptr<const Checkpoint> checkpoint, bool durable,
                         std::function<void()> then) {
  tasks_.post(
      [this, checkpoint = std::move(checkpoint), durable, then = std::move(then)] {
        double intervals = 1;
        if (checkpoint)
          attempt("checkpoint", [&] {
            intervals =
                static_cast<double>(save_checkpoint(state_dir_, *checkpoint, durable)) / kBytesPerInterval;
            metrics_(CounterId::kCheckpoints).Increment();
          });
        next_checkpoint_ = clock_.steady() + std::chrono::duration_cast<Duration>(every_ * intervals);
        if (then) then();
      },
      kStorageQueueBytes / 4);
}

void StorageWriter::record(std::string lines) {
  const std::size_t weight = lines.size() + 64;
  tasks_.post(
      [this, lines = std::move(lines)] {
        if (recording_) attempt("recording", [&] { recording_->append(lines); });
      },
      weight);
}

void StorageWriter::save_alert_trend(std::shared_ptr<const PreparedModel> model, SampleSeries series,
                                     AlertTrendScheduler::Subject subject) {
  const std::size_t weight = std::span(series.values).size_bytes() + std::span(series.points).size_bytes();
  tasks_.post(
      [this, model = std::move(model), series = std::move(series), subject = std::move(subject)] {
        attempt("trend", [&] { alert_trends_.put(subject.id, onset_json(*model, series, subject)); });
      },
      weight);
}

void StorageWriter::finish() {
  tasks_.finish();
  attempt("checkpoint", [&] { File::open(state_dir_, O_RDONLY | O_DIRECTORY, 0).sync_file_system(); });
}

}  // namespace eigenwatch
