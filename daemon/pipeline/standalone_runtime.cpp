#include "daemon/pipeline/standalone_runtime.h"

namespace eigenwatch {

StandaloneRuntime::StandaloneRuntime(const Config& config, Metrics& metrics, EventWriter& event_writer,
                                     StorageWriter& storage_writer, TrainingExecutor& training_executor)
    : event_writer_(event_writer),
      receiver_(config, metrics, true,
                [this](InputBatch input_batch) { scorer_->submit(std::move(input_batch)); }),
      context_{metrics,
               event_writer,
               storage_writer,
               training_executor,
               event_writer.event_log().follows_crash() ? StartReason::kCrash : StartReason::kStop,
               std::bind_front(&Receiver::expect, &receiver_)} {}

void StandaloneRuntime::start(const Config& config, ModelCache& files) {
  scorer_.emplace(config, files, receiver_.addresses(), context_, event_writer_);
}

// Whether it succeeds or not, the inputs are numbered anew.
void StandaloneRuntime::connect(const Config& config) {
  try {
    receiver_.set_inputs(config.inputs);
  } catch (...) {
    scorer_->set_inputs(receiver_.addresses());
    throw;
  }
  scorer_->set_inputs(receiver_.addresses());
}

void StandaloneRuntime::configure(const Config& config, ModelCache& files) {
  receiver_.set_assets(config.assets);
  scorer_->configure(config, files, receiver_.addresses());
}

void StandaloneRuntime::finish() {
  receiver_.drain();
  scorer_->finish();
}

void StandaloneRuntime::note(const Action& action, const std::string& summary) {
  event_writer_.record_action(action, summary);
  event_writer_.await_written();
}

}  // namespace eigenwatch
