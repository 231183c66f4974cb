#include "cli/command.h"

#include <fmt/format.h>

#include <cmath>

#include "ingest/history/csv.h"
#include "ingest/value.h"
#include "io/timestamp.h"

namespace eigenwatch::cli {

std::optional<std::string> Arguments::text(const std::string& name) const {
  return flag(name) ? std::optional(all(name).back()) : std::nullopt;
}

std::optional<double> Arguments::number(const std::string& name) const {
  if (!flag(name)) return std::nullopt;
  const std::optional<double> value = parse_value(required(name));
  if (!value || !std::isfinite(*value))
    throw UsageError("{} takes a number, not \"{}\"", name, required(name));
  return value;
}

std::optional<int> Arguments::whole(const std::string& name) const {
  const std::optional<double> value = number(name);
  if (!value) return std::nullopt;
  if (*value != std::floor(*value) || *value < 0 || *value > 2e9)
    throw UsageError("{} takes a whole number, not {}", name, required(name));
  return static_cast<int>(*value);
}

std::optional<Duration> Arguments::duration(const std::string& name) const {
  if (!flag(name)) return std::nullopt;
  const std::optional<Duration> value = parse_duration(required(name));
  if (!value) throw UsageError("{} takes a duration such as 30s, 5m or 2h, not \"{}\"", name, required(name));
  return value;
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

void Arguments::refuse_choice(const std::string& name, const std::vector<std::string_view>& choices) const {
  throw UsageError("{} takes one of {}, not \"{}\"", name, fmt::join(choices, ", "), required(name));
}

std::vector<Command> all_commands() {
  return {demo_command(),    fit_command(),     group_command(), inspect_command(), replay_command(),
          convert_command(), revise_command(),  run_command(),   send_command(),    tail_command(),
          status_command(),  alerts_command(),  alert_command(), asset_command(),   audit_command(),
          keygen_command(),  generate_command()};
}

}  // namespace eigenwatch::cli
