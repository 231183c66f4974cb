#include "store/event_json.h"

#include <fmt/core.h>

#include <cmath>
#include <limits>

#include "core/text.h"
#include "io/timestamp.h"
#include "store/event_fields.h"
#include "store/model_file.h"

namespace eigenwatch {
namespace {

// JSON has no infinity, and null would read as missing.
double finite_reading(double value) {
  constexpr double kLargest = std::numeric_limits<double>::max();
  return std::clamp(value, -kLargest, kLargest);
}

double round_to(double value, int digits) {
  return std::isfinite(value) ? std::strtod(fmt::format("{:.{}g}", value, digits).c_str(), nullptr)
                              : kNoValue;
}

Suspect with_rounded_figures(Suspect suspect) {
  const double resolved = std::abs(suspect.estimate) / suspect.uncertainty;
  const int digits = 4 + (resolved > 1 && resolved < 1e13 ? static_cast<int>(std::log10(resolved)) : 0);
  suspect.reading = finite_reading(suspect.reading);
  suspect.estimate = round_to(suspect.estimate, digits);
  suspect.uncertainty = round_to(suspect.uncertainty, 3);
  suspect.size = round_to(suspect.size, 3);
  return suspect;
}

}  // namespace

Json rounded(double value, int digits) {
  return std::isfinite(value) ? Json(round_to(value, digits)) : Json();
}

Json to_json(const Suspect& suspect) { return stored::write(with_rounded_figures(suspect)); }

PublishedEvent to_published(const Event& event) {
  PublishedEvent result{.change = event.change,
                        .id = event.id,
                        .asset = event.asset,
                        .time = clamp_to_parsable(event.time),
                        .onset = clamp_to_parsable(event.onset),
                        .cause = event.cause,
                        .severity = event.severity,
                        .score = round_to(event.score, 4),
                        .provisional = event.model && event.model->provisional,
                        .summary = event.summary};
  for (const Suspect& suspect : event.suspects) result.suspects.push_back(with_rounded_figures(suspect));
  if (event.model && !event.model->is_raw_checks_only()) result.model = short_hash(event.model->hash);
  return result;
}

Json to_json(const Event& event) { return to_json(to_published(event)); }

Json event_in(Json record) {
  for (const char* key : {"seq", "format", "type", "logged", "evidence", "resume", "prev", "mac", "hash"})
    record.erase(key);
  return record;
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
    readings.emplace_back(event.model->sensors[i].name, finite_reading(event.readings[i]));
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
