#include "daemon/app/daemon.h"

#include <csignal>

#include "core/text.h"
#include "daemon/app/service.h"
#include "daemon/base/signals.h"
#include "daemon/cluster/feed_coordinator.h"

namespace eigenwatch {

void run_daemon(Config config) {
  const Wakeup& signals = catch_signals();
  // A peer that hangs up and a file that cannot grow are errors to handle, not reasons to die.
  for (const int ignored : {SIGPIPE, SIGXFSZ}) std::signal(ignored, SIG_IGN);
  const SystemClock clock;
  Service service(std::move(config), clock);
  service.run(signals);
  // Everything is on the disk. A fit under way, a slow client or an absent broker is not waited for.
  std::thread([] {
    std::this_thread::sleep_for(std::chrono::seconds(3));
    std::quick_exit(EXIT_SUCCESS);
  }).detach();
}

std::vector<std::string> check_daemon(const Config& config) {
  ModelCache cache;
  load_all(config, cache);
  std::vector<std::string> lines;
  for (const AssetSettings& asset : config.assets) {
    // Only the service's own user can look into its state folder.
    const bool readable = access(config.state_dir.c_str(), X_OK) == 0;
    const ModelManager model_manager(asset, ModelStore(readable ? config.state_dir : "/nonexistent"), cache);
    if (model_manager.is_damaged())
      throw Error("{}; {} would get only raw checks", model_manager.damage(), asset.name);
    const LoadedModel& ready = model_manager.in_service();
    lines.push_back(ready ? fmt::format("{}: model {} of {}", asset.name, short_hash(ready.model().hash),
                                        count_of(ready.model().sensors.size(), "sensor"))
                          : fmt::format("{}: learns from its first {}", asset.name,
                                        count_of(asset.learn->samples, "sample")));
    if (config.cluster() != nullptr) lines.back() += ", on " + readings_subject(config, asset);
  }
  return lines;
}

}  // namespace eigenwatch
