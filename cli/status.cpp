#include "cli/daemon_client.h"
#include "cli/terminal.h"
#include "core/text.h"
#include "io/user_text.h"

namespace eigenwatch::cli {
namespace {

std::string progress(const Json& gathering) {
  return fmt::format("{} of {} samples", to_text(gathering["samples"]), to_text(gathering["of"]));
}

std::string headline(const Json& asset) {
  if (asset.contains("damaged")) return "raw checks only, because its model cannot be read";
  if (asset["model"].is_null()) return "learning, " + progress(asset["learning"]);
  return fmt::format("{}, {}model {}, {} samples, score {:.2f}", asset["condition"].get<std::string>(),
                     asset["provisional"] == true ? "provisional " : "", asset["model"].get<std::string>(),
                     to_text(asset["samples"]), asset["score"].get<double>());
}

void describe(const Json& asset) {
  const auto line = [](const std::string& text) { print(printable(text)); };
  line(asset["asset"].get<std::string>() + ": " + headline(asset));
  for (const Json& alert : asset["alerts"]) line("  " + alert_line(alert));
  for (const Json& maintenance : asset["maintenance"]) {
    line(fmt::format(
        "  {} is out for maintenance until {}",
        maintenance["sensor"].is_null() ? "the asset" : maintenance["sensor"].get<std::string>(),
        maintenance["until"].is_null() ? "it is released" : maintenance["until"].get<std::string>()));
  }
  if (const Json candidate = asset.value("candidate", Json()); !candidate.is_null()) {
    line(fmt::format(
        "  candidate model {}: the relations differ by {:.1f}°, largest sensor shift {:.2f} of its "
        "limit, limits up to {:.2f} times as wide{}",
        candidate["model"].get<std::string>(), candidate["angle"].get<double>(),
        candidate["shift"].get<double>(), candidate["widening"].get<double>(),
        candidate["new_modes"] == true ? ", with a new operating mode" : ""));
    if (const Json objection = candidate.value("objection", Json()); objection.is_string())
      line("    It will not go into service until someone promotes it: " + objection.get<std::string>());
  }
  if (const Json gathering = asset.value("gathering", Json()); !gathering.is_null()) {
    line(fmt::format("  collecting samples {}: {}{}",
                     gathering["accepted"] == true ? "of the new normal" : "for the next candidate model",
                     progress(gathering),
                     gathering.value("paused", false) ? ", paused while a warning is open" : ""));
  }
  if (asset.contains("unstored"))
    line("  its model is not stored yet, so a restart would lose it: " +
         asset["unstored"].get<std::string>());
  if (asset.contains("trouble")) line("  the last fit failed: " + asset["trouble"].get<std::string>());
}

void run_status(const Arguments& arguments) {
  Json all = ask_daemon(arguments, "/api/assets");
  if (arguments.flag("--json")) return print(to_text(all, 2));
  if (all["trouble"].is_string()) print("The daemon has a problem: " + all["trouble"].get<std::string>());
  if (const Json& cluster = all["fleet"]; cluster.is_object()) {
    print(printable(fmt::format("{0} owns {1} of the {2} in the fleet {3}. The fleet's daemons are {4}.",
                                cluster["daemon"].get<std::string>(), all["assets"].size(),
                                count_of(all["assets"].size() + cluster["elsewhere"].size(), "asset"),
                                cluster["name"].get<std::string>(),
                                cluster["daemons"].empty() ? "not known" : list_of(cluster["daemons"], 20))));
  }
  for (const Json& alert : all["input_alerts"]) print(alert_line(alert));
  auto& assets = all["assets"].get_ref<Json::array_t&>();
  std::ranges::stable_sort(assets, std::greater(),
                           [](const Json& asset) { return asset["urgency"].get<int>(); });
  std::ranges::for_each(assets, describe);
}

}  // namespace

Command status_command() {
  return {"status",
          "Show a running daemon's assets, worst first, with their models and open alerts",
          "eigenwatch status",
          {config_option(), {"--json", "", "Print the status as JSON"}},
          run_status};
}

}  // namespace eigenwatch::cli
