#include "ingest/history/tag_sheet.h"

#include <algorithm>

#include "core/error.h"
#include "core/size_limits.h"
#include "ingest/history/csv.h"
#include "ingest/value.h"
#include "io/user_text.h"

namespace eigenwatch {
namespace {

using Cells = std::vector<std::string>;

struct Headings {
  char delimiter = ',';
  std::optional<std::size_t> name, description, unit, low, high, aliases;

  Headings(std::string_view line, char separator) : delimiter(separator) {
    const Cells cells = split_fields(line, delimiter);
    for (std::size_t c = 0; c < cells.size(); ++c) {
      std::string heading = folded(cells[c]);
      std::erase(heading, '_');
      if (is_one_of(heading, {"tag", "tagname", "name", "sensor"}) && !name) name = c;
      if (is_one_of(heading, {"description", "descriptor", "desc"})) description = c;
      if (is_one_of(heading, {"unit", "units", "engunits", "uom"})) unit = c;
      if (is_one_of(heading, {"low", "min", "minimum", "rangelow", "rangemin"})) low = c;
      if (is_one_of(heading, {"high", "max", "maximum", "rangehigh", "rangemax"})) high = c;
      if (is_one_of(heading, {"alias", "aliases"})) aliases = c;
    }
  }

  [[nodiscard]] bool usable() const { return name && (description || unit || low || high || aliases); }
};

Sensor read_row(const Cells& cells, const Headings& headings, const std::string& place) {
  const auto cell = [&](std::optional<std::size_t> column) {
    return column && *column < cells.size() ? cells[*column] : "";
  };
  const auto number = [&](std::optional<std::size_t> column) -> std::optional<double> {
    const std::string text = cell(column);
    if (is_missing_marker(text)) return std::nullopt;
    const std::optional<double> value =
        parse_value(text, headings.delimiter == ';' && text.find('.') == std::string::npos ? ',' : '.');
    if (!value || !std::isfinite(*value))
      throw Error("{}, column {}: {} is not a number", place, *column + 1, excerpt(text));
    return value;
  };
  Sensor sensor{.name = cell(headings.name),
                .description = cell(headings.description),
                .unit = cell(headings.unit),
                .range_low = number(headings.low),
                .range_high = number(headings.high)};
  if (sensor.name.size() > kMaxNameBytes)
    throw Error("{}: the name is longer than {} bytes", place, kMaxNameBytes);
  if (sensor.range_low && sensor.range_high && *sensor.range_low >= *sensor.range_high) {
    throw Error("{}: the range of {} must have its low end below its high end", place, sensor.name);
  }
  std::string aliases = cell(headings.aliases);
  std::ranges::replace(aliases, ';', '|');
  sensor.aliases = split_fields(aliases, '|');
  std::erase(sensor.aliases, "");
  return sensor;
}

}  // namespace

std::vector<Sensor> read_tag_sheet(const Path& path, const std::optional<std::string>& encoding) {
  const TextFile file(path, encoding);
  const std::string content = file.read(file.begin, file.end);
  const Dialect dialect{.newline = content.find('\n') == std::string::npos ? '\r' : '\n'};
  std::optional<Headings> headings;
  std::vector<Sensor> sheet;
  std::string_view rest = content;
  for (int number = 1; !rest.empty(); ++number) {
    const std::string_view line = take_line(rest, dialect);
    if (headings) {
      Sensor sensor = read_row(split_fields(line, headings->delimiter), *headings,
                               fmt::format("{}, line {}", file.name, number));
      if (!sensor.name.empty()) sheet.push_back(std::move(sensor));
      continue;
    }
    for (const char delimiter : {',', ';', '\t'}) {
      if (const Headings found(line, delimiter); found.usable()) headings = found;
    }
  }
  if (!headings)
    throw Error(
        "{} needs a header with a column \"tag\", and any of description, unit, low, high and aliases",
        file.name);
  return sheet;
}

std::size_t apply_tag_sheet(const std::vector<Sensor>& sheet, std::vector<Sensor>& sensors) {
  StringMap<const Sensor*> rows;
  for (const Sensor& row : sheet) {
    for (const std::string& alias : row.aliases) rows.emplace(folded(alias), &row);
  }
  for (const Sensor& row : sheet) rows[folded(row.name)] = &row;
  std::size_t count = 0;
  for (Sensor& sensor : sensors) {
    const auto found = rows.find(folded(sensor.name));
    if (found == rows.end()) continue;
    const Sensor& row = *found->second;
    ++count;
    if (folded(row.name) != folded(sensor.name)) sensor.rename(row.name);
    for (const std::string& alias : row.aliases) {
      if (alias != sensor.name && std::ranges::count(sensor.aliases, alias) == 0)
        sensor.aliases.push_back(alias);
    }
    sensor.description = row.description;
    sensor.unit = row.unit;
    sensor.range_low = row.range_low;
    sensor.range_high = row.range_high;
  }
  return count;
}

}  // namespace eigenwatch
