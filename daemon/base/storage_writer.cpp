#include "daemon/base/storage_writer.h"

#include <fcntl.h>

#include "web/trend_json.h"

namespace eigenwatch {
namespace {

constexpr std::size_t kStorageQueueBytes = 16 << 20;
constexpr double kBytesPerInterval = 2.5e6;

}  // namespace

StorageWriter::StorageWriter(const Config& config, Metrics& metrics)
    : state_dir_(config.state_dir),
      metrics_(metrics),
      alert_trends_(state_dir_),
      queue_("storage", kStorageQueueBytes, metrics) {
  configure(config);
  thread_ = std::jthread([this] {
    while (const auto job = queue_.pop()) (*job)();
  });
}

void StorageWriter::configure(const Config& config) {
  queue_.push([this, every = config.checkpoint_every, record = config.record] {
    every_ = every;
    if (std::exchange(record_settings_, record) == record) return;
    recording_.reset();
    if (record) recording_.emplace(state_dir_ / "recording", record->file_bytes, record->files);
  });
}

void StorageWriter::attempt(const std::string& kind, const std::function<void()>& write) {
  try {
    write();
    if (failing_.erase(kind) > 0) log_info(fmt::format("The {} is being written again.", kind));
  } catch (const std::exception& error) {
    metrics_(CounterId::kWriteFailures, {kind}).Increment();
    if (failing_.insert(kind).second)
      log_error(fmt::format("The {} is falling behind: {}", kind, error.what()));
  }
}

bool StorageWriter::grants_checkpoint(SteadyTime now) {
  SteadyTime next = next_checkpoint_;
  return now >= next && next_checkpoint_.compare_exchange_strong(next, SteadyTime::max());
}

void StorageWriter::save(std::shared_ptr<const Checkpoint> checkpoint, bool durable,
                         std::function<void()> then) {
  queue_.push(
      [this, checkpoint = std::move(checkpoint), durable, then = std::move(then)] {
        double intervals = 1;
        attempt("checkpoint", [&] {
          intervals =
              static_cast<double>(save_checkpoint(state_dir_, *checkpoint, durable)) / kBytesPerInterval;
          metrics_(CounterId::kCheckpoints).Increment();
        });
        next_checkpoint_ = steady_now() + std::chrono::duration_cast<Duration>(every_ * intervals);
        if (then) then();
      },
      kStorageQueueBytes / 4);
}

void StorageWriter::record(std::string lines) {
  const std::size_t weight = lines.size() + 64;
  queue_.push(
      [this, lines = std::move(lines)] {
        if (recording_) attempt("recording", [&] { recording_->append(lines); });
      },
      weight);
}

void StorageWriter::save_alert_trend(std::shared_ptr<const PreparedModel> model, SampleSeries series,
                                     AlertTrendScheduler::Subject subject) {
  const std::size_t weight = std::span(series.values).size_bytes() + std::span(series.points).size_bytes();
  queue_.push(
      [this, model = std::move(model), series = std::move(series), subject = std::move(subject)] {
        attempt("trend", [&] { alert_trends_.put(subject.id, onset_json(*model, series, subject)); });
      },
      weight);
}

void StorageWriter::finish() {
  queue_.close();
  thread_.join();
  attempt("checkpoint", [&] { File::open(state_dir_, O_RDONLY | O_DIRECTORY, 0).sync_file_system(); });
}

}  // namespace eigenwatch
