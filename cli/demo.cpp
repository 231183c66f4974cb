#include <csignal>
#include <thread>

#include "cli/command.h"
#include "cli/event_feed.h"
#include "cli/terminal.h"
#include "core/simulate/injection.h"
#include "core/simulate/plant.h"
#include "core/text.h"
#include "core/train/trainer.h"
#include "daemon/base/signals.h"
#include "daemon/base/state_folder.h"
#include "ingest/decode/encoder.h"
#include "io/child_process.h"
#include "io/clock.h"
#include "io/scratch_folder.h"
#include "io/settings/secret.h"
#include "store/audit_verifier.h"
#include "store/model_file.h"
#include "transport/zmq/zmq_sender.h"

namespace eigenwatch::cli {
namespace {

using namespace std::chrono_literals;

constexpr int kTrainingSamples = 1000;
constexpr int kNormalSamples = 100;
constexpr int kFaultSamples = 60;

constexpr std::string_view kConfig = R"({
  "state_dir": "state",
  "inputs":  [{"type": "zmq", "socket": "pull", "bind": "tcp://127.0.0.1:*"}],
  "outputs": [{"type": "zmq", "socket": "pub", "bind": "tcp://127.0.0.1:*"}],
  "http": {"listen": "127.0.0.1:0"},
  "assets": {"pump-1": {"model": "pump-1.model.json"}}
}
)";

// The real daemon, started as a user would, with a simulated plant to feed it.
class Demo {
 public:
  explicit Demo(std::uint64_t seed) : plant_(seed), encoder_("pump-1", plant_.names()) {}

  void fit() {
    print(fmt::format("1. Fitting a model of a simulated pump station on {}. Its sensors are {}.",
                      count_of(kTrainingSamples, "normal sample"), list_of(plant_.names(), 12)));
    Trainer trainer(sensors_named(plant_.names()), {});
    for (int i = 0; i < kTrainingSamples; ++i) trainer.add(time_ += 1s, plant_.next());
    const StoredModel stored = encode_model(trainer.finish());
    write_file_atomically(folder_ / "pump-1.model.json", stored.text);
    const Pca& pca = stored.model->modes.front().pca;
    print(fmt::format("   The model has {}, explaining {} of the sensors' variance.",
                      count_of(pca.components(), "component"), percent(pca.explained(pca.components()))));
  }

  void start() {
    write_file_atomically(config(), kConfig);
    daemon_.emplace(std::vector<std::string>{std::filesystem::read_symlink("/proc/self/exe"), "run",
                                             "--quiet", "--config", config()});
    while (!std::filesystem::exists(endpoints_file(state()))) {
      if (daemon_->has_ended()) throw Error("the daemon did not start");
      std::this_thread::sleep_for(5ms);
    }
    endpoints_ = parse_json(read_file(endpoints_file(state())), "the daemon's endpoints");
    feed_.emplace(ZmqSettings{"sub", false, endpoints_["outputs"][0]});
    sender_.emplace(ZmqSettings{"push", false, endpoints_["inputs"][0]}, 10s);
    print(fmt::format("2. The daemon receives readings on {}, and publishes alerts on {}.",
                      endpoints_["inputs"][0].get<std::string>(),
                      endpoints_["outputs"][0].get<std::string>()));
  }

  // Returns whether an alert named the injected fault's sensor.
  bool stream(int samples, std::chrono::milliseconds pace,
              std::optional<InjectedFault> fault = std::nullopt) {
    Injector injector(fault.value_or(InjectedFault{.length = 0}));
    named_ = false;
    broken_ = fault ? plant_.names()[fault->sensor] : "";
    for (int i = 0; i < samples && !is_stop_requested(); ++i) {
      std::vector<double> sample = plant_.next();
      injector.apply(sample);
      std::string message;
      encoder_.encode({time_ += 1s, 0, sample}, message);
      sender_->send("", message);
      listen(pace);
    }
    // Events are written to disk before they are published, so a slow disk delays them.
    for (int i = 0; fault && !named_ && i < 100 && !is_stop_requested(); ++i) listen(50ms);
    return named_;
  }

  InjectedFault fault(std::size_t sensor, Fault kind) const {
    return {sensor, kind, 2 * plant_.spread(sensor), 0, kFaultSamples, kFaultSamples};
  }
  [[nodiscard]] const std::string& name(std::size_t sensor) const { return plant_.names()[sensor]; }

  void serve() {
    print(fmt::format(
        R"(6. Running until Ctrl-C, with a new fault now and then. Open the console, or try these commands:
     {0}/#token={1}
     eigenwatch status --config {2}
     eigenwatch tail {3}
     eigenwatch audit show {4}
     curl {0}/metrics)",
        endpoints_["http"].get<std::string>(), read_secret(token_file(state())), config().string(),
        endpoints_["outputs"][0].get<std::string>(), state().string()));
    constexpr std::array kKinds{Fault::kDrift, Fault::kStuck, Fault::kNoise, Fault::kMissing, Fault::kBias};
    for (std::size_t round = 0; !is_stop_requested(); ++round) {
      stream(kNormalSamples, 100ms);
      const InjectedFault next =
          fault((5 * round + 4) % plant_.names().size(), kKinds[round % kKinds.size()]);
      if (!is_stop_requested())
        print(fmt::format("   Injecting a fault into {}: {}.", name(next.sensor), name_of(next.fault)));
      stream(kFaultSamples, 100ms, next);
    }
  }

  void stop() {
    sender_.reset();
    daemon_->signal(SIGTERM);
    if (daemon_->wait() != 0) throw Error("the daemon did not stop cleanly");
    listen(50ms);
    print(fmt::format("The daemon has stopped, and its audit log verifies: {}.",
                      count_of(verify_audit(state()).last.seq, "record")));
  }

 private:
  [[nodiscard]] Path config() const { return folder_ / "eigenwatch.json"; }
  [[nodiscard]] Path state() const { return folder_ / "state"; }

  void listen(std::chrono::milliseconds length) {
    for (const SteadyTime end = steady_now() + length; steady_now() < end;) {
      for (const std::string& message :
           feed_->next(std::chrono::ceil<std::chrono::milliseconds>(end - steady_now()), signals_)) {
        const Json event = Json::parse(message);
        print("   " + event_line(event));
        named_ |= !event["suspects"].empty() && event["suspects"][0]["sensor"] == broken_;
      }
    }
  }

  const Wakeup& signals_ = catch_signals();
  ScratchFolder folder_;
  Plant plant_;
  MessageEncoder encoder_;
  Time time_ = std::chrono::floor<std::chrono::seconds>(wall_now()) - kTrainingSamples * 1s;
  std::optional<ChildProcess> daemon_;
  Json endpoints_;
  std::optional<EventFeed> feed_;
  std::optional<ZmqSender> sender_;
  std::string broken_;
  bool named_ = false;
};

void run_demo(const Arguments& arguments) {
  Demo demo(arguments.whole("--seed").value_or(1));
  demo.fit();
  demo.start();
  print(fmt::format("3. Sending {}, faster than real time.", count_of(kNormalSamples, "normal sample")));
  demo.stream(kNormalSamples, 5ms);
  const InjectedFault fault = demo.fault(0, Fault::kBias);
  print(fmt::format("4. Injecting a fault into {}: it now reads {:.1f} too high.", demo.name(fault.sensor),
                    fault.size));
  const bool named = demo.stream(kFaultSamples, 5ms, fault);
  print(fmt::format("5. Repairing {}.", demo.name(fault.sensor)));
  demo.stream(kFaultSamples, 5ms);
  if (arguments.flag("--serve")) demo.serve();
  demo.stop();
  if (!named && !is_stop_requested())
    throw Error("the demo failed: no alert named the faulty sensor, {}", demo.name(fault.sensor));
  print(
      "To see the console: eigenwatch demo --serve\nTo use a history file of your own: eigenwatch fit LOG "
      "--out MODEL");
}

}  // namespace

Command demo_command() {
  return {
      "demo",
      "Run the daemon on a simulated plant, and watch it find a sensor fault",
      "eigenwatch demo",
      {{"--serve", "", "Keep running and inject a new fault now and then, so that you can try the console"},
       {"--seed", kWholeValue, "The random seed of the simulation (default: 1)"}},
      run_demo};
}

}  // namespace eigenwatch::cli
