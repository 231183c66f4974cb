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
  if (all["alerts"].empty()) say("There are no open alerts.");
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

Option alert_id() {
  return {"ALERT", "ALERT", "The alert's id, as `eigenwatch alerts` lists it", Option::kRequired};
}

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
          "List a running daemon's open alerts, the most urgent first",
          "eigenwatch alerts --cleared 20",
          {config_option(),
           {"--asset", "NAME", "List only the alerts of this asset"},
           {"--cleared", kWholeValue, "Also list the N most recently cleared alerts"},
           {"--json", "", "Print the alerts as JSON"}},
          list_alerts};
}

Command alert_command() {
  return {.name = "alert",
          .summary = "Show, acknowledge or shelve one alert, or record its verdict",
          .example = "eigenwatch alert acknowledge 5c1d0e7a9b3f2c48",
          .subcommands = {
              {"show",
               "Show an alert's suspect sensors, and its events and actions so far",
               "eigenwatch alert show 5c1d0e7a9b3f2c48",
               {alert_id(),
                config_option(),
                {"--json", "", "Print the alert as JSON, with the trend around its onset"}},
               show_alert},
              alert_action(ActionType::kAcknowledge, "Record that someone has seen an alert", "", {}),
              alert_action(
                  ActionType::kShelve, "Shelve an alert, so that it does not ask for attention for a time",
                  " --for 8h",
                  {{"--for", kDurationValue, "How long to shelve the alert, like 8h", Option::kRequired}}),
              alert_action(ActionType::kUnshelve, "End an alert's shelving early", "", {}),
              alert_action(ActionType::kVerdict, "Record what an alert turned out to be",
                           " sensor_fault --note 'Loose terminal'",
                           {{"VERDICT",
                             {"sensor_fault|process_fault|new_normal|false_alarm", Value::kChoice},
                             "One of sensor_fault, process_fault, false_alarm or new_normal. With "
                             "new_normal, the candidate model learns the present behaviour",
                             Option::kRequired},
                            {"--samples", kWholeValue,
                             "With new_normal, the number of samples to learn from (default: 500)"}}),
          }};
}

}  // namespace eigenwatch::cli
