#include "core/monitor/wording.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "core/text.h"

namespace eigenwatch {
namespace {

constexpr double kEmphatic = 1.3;  // a score that chance does not reach

std::string names_of(const Alert& alert, const Model& model, std::size_t most = 4) {
  std::vector<std::string> names;
  for (const std::size_t sensor : alert.sensors) names.push_back(model.sensors[sensor].label());
  return list_of(names, most);
}

std::string with_unit(const std::string& number, const Sensor& sensor) {
  return sensor.unit.empty() ? number : number + " " + sensor.unit;
}

std::string implied(const Suspect& suspect, const Sensor& sensor, bool corroborated) {
  const double precision = suspect.uncertainty / 2;
  return fmt::format("{} {} ± {}", corroborated ? "the other sensors imply" : "its history suggests",
                     format_reading(suspect.estimate, precision),
                     with_unit(format_reading(suspect.uncertainty, precision), sensor));
}

std::string_view complaint(const Suspect& suspect, bool corroborated) {
  switch (suspect.fault.value_or(Fault::kRange)) {
    case Fault::kBias:
      if (!corroborated) return suspect.size > 0 ? "has stepped up" : "has stepped down";
      return suspect.size > 0 ? "reads high" : "reads low";
    case Fault::kDrift:
      return "is drifting";
    case Fault::kStuck:
      return "is stuck";
    case Fault::kNoise:
      return "has become noisy";
    case Fault::kSpike:
      return "is spiking";
    case Fault::kMissing:
      return "has stopped reporting";
    case Fault::kRange:
      break;
  }
  return "departs from its usual behaviour";
}

std::string disagreement(const Event& event, const Sensor& sensor, bool corroborated) {
  const Suspect& first = event.suspects.front();
  std::string text = fmt::format("{} {}: ", sensor.label(), complaint(first, corroborated));
  if (!is_missing(first.reading))
    text += fmt::format("it reads {}, ", format_reading(first.reading, first.uncertainty / 2));
  text += implied(first, sensor, corroborated) + ".";
  if (event.suspects.size() > 1) {
    std::vector<std::string> others;
    for (std::size_t i = 1; i < event.suspects.size(); ++i) others.push_back(event.suspects[i].sensor);
    text += fmt::format(" The evidence cannot tell it from {}: check {}.", list_of(others),
                        others.size() == 1 ? "both" : "them all");
  } else if (!corroborated && first.fault != Fault::kStuck && first.fault != Fault::kMissing) {
    text += " No other sensor follows it closely, so the change may be real.";
  }
  return text;
}

std::string standing(const Alert& alert, const Event& event, const Circumstances& circumstances) {
  const Model& model = *event.model;
  const std::string names = names_of(alert, model);
  const bool one = alert.sensors.size() == 1;
  const Suspect first = event.suspects.empty() ? Suspect() : event.suspects.front();
  const Sensor& sensor = model.sensors[alert.sensors.empty() ? 0 : alert.sensors.front()];
  const std::string stand_in =
      one && !is_missing(first.estimate) ? "; " + implied(first, sensor, circumstances.corroborated) : "";
  switch (alert.topic) {
    case Topic::kDisagreement:
      if (alert.accusation.ended) {
        return fmt::format(
            "{} has stepped by {}, back to where it stood earlier. If it was corrected, it had drifted "
            "unnoticed, within its limits.",
            names, with_unit(fmt::format("{:+.3g}", -first.size), sensor));
      }
      return disagreement(event, sensor, circumstances.corroborated);
    case Topic::kStuck:
      if (!one) return fmt::format("{} stopped changing together: their data may be frozen.", names);
      return fmt::format("{} is stuck at {}{}.", names,
                         with_unit(fmt::format("{:.8g}", first.reading), sensor), stand_in);
    case Topic::kMissing:
      return fmt::format("{} {} no usable readings{}.", names, one ? "gives" : "give", stand_in);
    case Topic::kImpossible:
      if (!one) return fmt::format("{} give impossible readings.", names);
      return fmt::format("{} gives an impossible reading, {:.6g}{}.", names, first.reading, stand_in);
    case Topic::kProcess:
      return fmt::format(
          "The relations between the sensors have changed, and no failed instrument explains it.{}",
          names.empty() ? "" : fmt::format(" Most affected: {}.", names));
    case Topic::kOperatingPoint:
      return fmt::format(
          "The sensors agree with each other, at an operating point not seen in training. Furthest from "
          "usual: {}.",
          names);
    case Topic::kDriverRange:
      return fmt::format(
          "{} {} outside the range seen in training, so gradual faults are not judged until {} back.", names,
          one ? "is" : "are", one ? "it is" : "they are");
    case Topic::kUnknownMode:
      return fmt::format("{} is {:.8g}, a mode not seen in training, so only raw checks apply.", names,
                         first.reading);
    case Topic::kConstantMoved:
      return fmt::format("{} never moved in training, and now {}.", names,
                         one ? fmt::format("reads {:.8g}", first.reading) : "have");
    case Topic::kSilence:
      return fmt::format("No data for {}.", format_duration(circumstances.interval));
    case Topic::kSlowInput:
      return fmt::format(
          "Samples come every {}, but the model was fitted on one every {}: their dynamics are not judged. "
          "Fit with that period, or send faster.",
          format_duration(circumstances.interval), format_duration(model.period));
  }
  return {};
}

std::string cleared(const Alert& alert, const Event& event, const Circumstances& circumstances) {
  const std::string names = names_of(alert, *event.model);
  const std::string_view is = alert.sensors.size() == 1 ? "is" : "are";
  switch (alert.topic) {
    case Topic::kDisagreement:
      if (alert.by_step && alert.back == 0)
        return fmt::format("{} is within its limits, and its step is no longer followed.", names);
      return fmt::format("{} is within its limits again.", names);
    case Topic::kStuck:
      return fmt::format("{} {} moving again.", names, is);
    case Topic::kMissing:
    case Topic::kImpossible:
      return fmt::format("{} {} giving usable readings again.", names, is);
    case Topic::kProcess:
      return "The relations between the sensors are back to normal.";
    case Topic::kOperatingPoint:
    case Topic::kUnknownMode:
      return "The asset is at a known operating point again.";
    case Topic::kDriverRange:
      return fmt::format("{} {} within the trained range again.", names, is);
    case Topic::kConstantMoved:
      return fmt::format("Further moves of {} will not be reported.", names);
    case Topic::kSilence:
      return fmt::format("Data is arriving again, after {}.", format_duration(circumstances.interval));
    case Topic::kSlowInput:
      return "Samples come at the model's period again.";
  }
  return {};
}

}  // namespace

Cause cause_of(const Alert& alert) {
  switch (alert.topic) {
    case Topic::kDisagreement:
      return alert.stale ? Cause::kData : Cause::kSensor;
    case Topic::kStuck:
      return alert.sensors.size() > 1 ? Cause::kData : Cause::kSensor;
    case Topic::kProcess:
      return Cause::kProcess;
    case Topic::kOperatingPoint:
    case Topic::kDriverRange:
    case Topic::kUnknownMode:
    case Topic::kConstantMoved:
      return Cause::kRegime;
    default:
      return Cause::kData;
  }
}

Severity severity_of(const Alert& alert, const Circumstances& circumstances) {
  const bool emphatic = alert.topic == Topic::kProcess && circumstances.score > kEmphatic;
  if (emphatic || alert.topic == Topic::kSilence) return Severity::kCritical;
  if (alert.holds_sensors() && circumstances.blind) return Severity::kCritical;
  return cause_of(alert) == Cause::kRegime ? Severity::kAdvisory : Severity::kWarning;
}

std::string summarize(const Alert& alert, const Event& event, const Circumstances& circumstances) {
  if (event.change == Change::kCleared) return cleared(alert, event, circumstances);
  std::string text = standing(alert, event, circumstances);
  if (alert.holds_sensors() && circumstances.blind) {
    text +=
        " Too few sensors are left to check each other: the rest are watched only for range, rate of change, "
        "stuck and missing readings.";
  }
  return text;
}

}  // namespace eigenwatch
