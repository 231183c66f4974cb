#include "cli/command.h"

#include "ingest/history/csv.h"
#include "io/timestamp.h"

namespace eigenwatch::cli {

std::optional<std::string> Arguments::text(const std::string& name) const {
  return flag(name) ? std::optional(all(name).back()) : std::nullopt;
}

std::optional<double> Arguments::number(const std::string& name) const {
  return flag(name) ? std::optional(numbers.at(name)) : std::nullopt;
}

std::optional<Duration> Arguments::duration(const std::string& name) const {
  return flag(name) ? parse_duration(required(name)) : std::nullopt;
}

std::vector<std::string> Arguments::list(const std::string& name) const {
  std::vector<std::string> items;
  for (const std::string& value : all(name)) {
    for (std::string& item : split_fields(value, ',')) {
      if (!item.empty()) items.push_back(std::move(item));
    }
  }
  return items;
}

std::vector<std::pair<std::string, std::string>> Arguments::pairs(const std::string& name) const {
  std::vector<std::pair<std::string, std::string>> result;
  for (const std::string& value : all(name)) {
    const std::size_t sign = value.find('=');
    if (sign == std::string::npos || sign == 0 || sign + 1 == value.size())
      throw UsageError("{} takes OLD=NEW, not \"{}\"", name, value);
    result.emplace_back(value.substr(0, sign), value.substr(sign + 1));
  }
  return result;
}

std::vector<Command> all_commands() {
  return {demo_command(),    fit_command(),     group_command(), inspect_command(), replay_command(),
          convert_command(), revise_command(),  run_command(),   send_command(),    tail_command(),
          status_command(),  alerts_command(),  alert_command(), asset_command(),   audit_command(),
          keygen_command(),  generate_command()};
}

}  // namespace eigenwatch::cli
