#include "cli/daemon_client.h"
#include "cli/terminal.h"
#include "io/user_text.h"

namespace eigenwatch::cli {
namespace {

void list_alerts(const Arguments& arguments) {
  std::map<std::string, std::string> query{
      {"cleared", std::to_string(arguments.whole("--cleared").value_or(0))}};
  if (arguments.flag("--asset")) query["asset"] = arguments.required("--asset");
  const Json all = ask_daemon(arguments, "/api/alerts", query);
  if (arguments.flag("--json")) return print(to_text(all, 2));
  if (all["alerts"].empty()) say("No alert stands.");
  for (const Json& alert : all["alerts"]) print(alert_line(alert));
}

void show_alert(const Arguments& arguments) {
  const Json alert = ask_daemon(arguments, "/api/alert", {{"id", arguments.required("ALERT")}});
  if (arguments.flag("--json")) return print(to_text(alert));
  const auto cell = [](const Json& value) {
    return value.is_string() ? value.get<std::string>() : value.is_null() ? "" : to_text(value);
  };
  print(alert_line(alert));
  std::vector<std::vector<std::string>> rows{
      {"sensor", "fault", "reading", "estimate", "uncertainty", "size"}};
  for (const Json& suspect : alert["suspects"]) {
    std::vector<std::string> row;
    for (const std::string& key : rows.front()) row.push_back(cell(suspect[key]));
    rows.push_back(std::move(row));
  }
  if (rows.size() > 1) print('\n' + table(rows) + '\n');
  for (const Json& entry : alert["story"]) {
    print(printable(fmt::format("  {}  {:11}  {}{}{}", cell(entry["time"]), cell(entry["what"]),
                                cell(entry["summary"]),
                                entry.contains("by") ? " By " + cell(entry["by"]) + "." : "",
                                entry.contains("note") ? " " + cell(entry["note"]) : "")));
  }
}

Option alert_id() { return {"ALERT", "ALERT", "The alert's id", Option::kRequired}; }

Command alert_action(ActionType type, std::string summary, std::string_view example_tail,
                     std::vector<Option> own) {
  own.insert(own.begin(), alert_id());
  return action_command(type, std::move(summary),
                        fmt::format("eigenwatch alert {} 5c1d0e7a9b3f2c48{}", name_of(type), example_tail),
                        std::move(own));
}

}  // namespace

Command alerts_command() {
  return {"alerts",
          "A running daemon's standing alerts, the most pressing first",
          "eigenwatch alerts --cleared 20",
          {config_option(),
           {"--asset", "NAME", "Only this asset's"},
           {"--cleared", kWholeValue, "Also this many of the last to clear"},
           {"--json", "", "As JSON"}},
          list_alerts};
}

Command alert_command() {
  return {
      .name = "alert",
      .summary = "See one alert, and answer it",
      .example = "eigenwatch alert acknowledge 5c1d0e7a9b3f2c48",
      .subcommands = {
          {"show",
           "Its suspects and its story",
           "eigenwatch alert show 5c1d0e7a9b3f2c48",
           {alert_id(), config_option(), {"--json", "", "As JSON, with the trend around its onset"}},
           show_alert},
          alert_action(ActionType::kAcknowledge, "Say that someone has seen it", "", {}),
          alert_action(ActionType::kShelve, "Put it out of sight for a time", " --for 8h",
                       {{"--for", kDurationValue, "How long", Option::kRequired}}),
          alert_action(ActionType::kUnshelve, "Bring it back before that time is up", "", {}),
          alert_action(
              ActionType::kVerdict, "Record what it turned out to be",
              " sensor_fault --note 'Loose terminal'",
              {{"VERDICT",
                {"sensor_fault|process_fault|new_normal|false_alarm", Value::kChoice},
                "sensor_fault, process_fault, false_alarm, or new_normal, which teaches the candidate",
                Option::kRequired},
               {"--samples", kWholeValue, "How many samples of a new normal to learn from (default: 500)"}}),
      }};
}

}  // namespace eigenwatch::cli
