#include "daemon/pipeline/checkpoint_scheduler.h"

namespace eigenwatch {

std::optional<Checkpoint> CheckpointScheduler::load(const Path& state_dir, const std::string& asset) const {
  try {
    return load_checkpoint(state_dir, asset);
  } catch (const NewerFormat&) {
    throw;
  } catch (const std::exception& error) {
    services_.event_writer.record_refused_checkpoint(asset, error.what());
    return std::nullopt;
  }
}

// It goes by way of the event writer, to learn its place in the audit log and never be ahead of it.
void CheckpointScheduler::save(LiveAsset& asset, bool durable, std::function<void()> then) {
  constexpr std::size_t kCheckpointWeight = 2 << 20;  // so that only a few wait in memory
  std::optional<Checkpoint> taken = asset.checkpoint(services_.clock.steady());
  const auto checkpoint = taken ? std::make_shared<Checkpoint>(std::move(*taken)) : nullptr;
  services_.event_writer.run_after_written(
      [&storage = services_.storage, checkpoint, durable, then = std::move(then)](std::uint64_t sequence) {
        if (checkpoint) checkpoint->sequence = sequence;
        storage.save(checkpoint, durable, then);
      },
      kCheckpointWeight);
}

void CheckpointScheduler::save_next(const LiveAssets& assets, Duration interval) {
  const SteadyTime now = services_.clock.steady();
  for (std::size_t i = 0; i < assets.size(); ++i) {
    const std::size_t index = (next_ + i) % assets.size();
    if (!assets[index]->needs_checkpoint(now - interval)) continue;
    if (!services_.storage.try_reserve_checkpoint(now)) return;
    next_ = index + 1;
    return save(*assets[index], true);
  }
}

void CheckpointScheduler::save_all(const LiveAssets& assets, SteadyTime deadline) {
  for (const auto& asset : assets) {
    if (asset->needs_checkpoint(SteadyTime::max()) && services_.clock.steady() < deadline)
      save(*asset, false);
  }
}

}  // namespace eigenwatch
