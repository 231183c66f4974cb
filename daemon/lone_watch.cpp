#include "daemon/lone_watch.h"

namespace eigenwatch {

LoneWatch::LoneWatch(const Config& config, Metrics& metrics, Herald& herald, Keeper& keeper,
                     Workshop& workshop)
    : herald_(herald),
      receiver_(config, metrics, true, [this](Arrivals arrivals) { scorer_->submit(std::move(arrivals)); }),
      services_{metrics,
                herald,
                keeper,
                workshop,
                herald.chronicle().follows_crash() ? Before::kCrash : Before::kStop,
                std::bind_front(&Receiver::expect, &receiver_)} {}

void LoneWatch::start(const Config& config, ModelFiles& files) {
  scorer_.emplace(config, files, receiver_.addresses(), services_, herald_);
}

// Whether it succeeds or not, the inputs are numbered anew.
void LoneWatch::connect(const Config& config) {
  try {
    receiver_.set_inputs(config.inputs);
  } catch (...) {
    scorer_->set_inputs(receiver_.addresses());
    throw;
  }
  scorer_->set_inputs(receiver_.addresses());
}

void LoneWatch::configure(const Config& config, ModelFiles& files) {
  receiver_.set_assets(config.assets);
  scorer_->configure(config, files, receiver_.addresses());
}

void LoneWatch::finish() {
  receiver_.drain();
  scorer_->finish();
}

void LoneWatch::note(const Action& action, const std::string& summary) {
  herald_.record_action(action, summary);
  herald_.await_written();
}

}  // namespace eigenwatch
