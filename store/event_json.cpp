#include "store/event_json.h"

#include <fmt/core.h>

#include <cmath>
#include <limits>

#include "core/text.h"
#include "store/model_file.h"

namespace eigenwatch {
namespace {

// JSON has no infinity, and null would read as missing.
Json reading(double value) {
  constexpr double kLargest = std::numeric_limits<double>::max();
  return std::clamp(value, -kLargest, kLargest);
}

}  // namespace

Json rounded(double value, int digits) {
  return std::isfinite(value) ? Json(std::strtod(fmt::format("{:.{}g}", value, digits).c_str(), nullptr))
                              : Json();
}

Json to_json(const Suspect& suspect) {
  const double resolved = std::abs(suspect.estimate) / suspect.uncertainty;
  const int digits = 4 + (resolved > 1 && resolved < 1e13 ? static_cast<int>(std::log10(resolved)) : 0);
  return {{"sensor", suspect.sensor},
          {"fault", suspect.fault ? Json(name_of(*suspect.fault)) : Json()},
          {"reading", reading(suspect.reading)},
          {"estimate", rounded(suspect.estimate, digits)},
          {"uncertainty", rounded(suspect.uncertainty, 3)},
          {"size", rounded(suspect.size, 3)}};
}

Json to_json(const Event& event) {
  Json suspects = Json::array();
  for (const Suspect& suspect : event.suspects) suspects.push_back(to_json(suspect));
  return {{"event", name_of(event.change)},
          {"id", event.id},
          {"asset", event.asset},
          {"time", format_time(event.time)},
          {"onset", format_time(event.onset)},
          {"cause", name_of(event.cause)},
          {"severity", name_of(event.severity)},
          {"suspects", suspects},
          {"score", rounded(event.score, 4)},
          {"model",
           event.model && !event.model->is_raw_checks_only() ? Json(short_hash(event.model->hash)) : Json()},
          {"provisional", event.model && event.model->provisional},
          {"summary", event.summary}};
}

Json numbered(Json event, std::uint64_t sequence, std::uint64_t asset_sequence) {
  event.update({{"sequence", sequence}, {"asset_sequence", asset_sequence}});
  return event;
}

Json evidence_of(const Event& event) {
  if (!event.model) return Json::object();
  Json::object_t readings;
  readings.reserve(event.readings.size());
  // Appended without the search for an equal key, which would take the square of the sensors.
  for (std::size_t i = 0; i < event.readings.size(); ++i)
    readings.emplace_back(event.model->sensors[i].name, reading(event.readings[i]));
  if (event.model->is_raw_checks_only()) return {{"readings", std::move(readings)}};
  const PcaStatistics& limits = event.model->modes[event.mode].pca_statistics_limits;
  return {{"model", event.model->hash},
          {"mode", event.mode + 1},
          {"limits",
           {{"score", 1},
            {"false_alarm_rate", event.model->false_alarm_rate},
            {"t2", rounded(limits.t2, 6)},
            {"spe", rounded(limits.spe, 6)}}},
          {"readings", std::move(readings)}};
}

}  // namespace eigenwatch
