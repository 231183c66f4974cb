#include "core/alert/summary.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "core/model/model.h"
#include "core/text.h"

namespace eigenwatch {
namespace {

constexpr std::size_t kMostNamed = 5;

std::string with_unit(const std::string& number, const Sensor& sensor) {
  return sensor.unit.empty() ? number : number + " " + sensor.unit;
}

// To two digits or more, without an exponent where that can be helped.
std::string amount(double size, const Sensor& sensor) {
  return with_unit(format_reading(std::abs(size), std::abs(size) / 10), sensor);
}

// The sentences for one event, by the kind of its alert.
class Summary {
 public:
  Summary(const Alert& alert, const Event& event, const SummaryContext& context)
      : alert_(alert), event_(event), context_(context), sensors_(alert.sensors()) {}

  std::string operator()(const SensorFault& fault) const {
    if (is_over()) return fmt::format("{} agrees with the other sensors again.", names());
    const Suspect& first = event_.suspects.front();
    std::string text = fmt::format("{} {}, since {}.", names(), complaint(fault), onset());
    // Quote the present reading only if it shows the fault: one that happens to agree would confuse.
    const double now = first.reading - first.estimate;
    if (std::abs(now) > first.uncertainty && (!is_offset(fault.fault) || now / fault.size > 0.5)) {
      text += fmt::format(" It now reads {}; {}.", format_reading(first.reading, first.uncertainty / 2),
                          implied());
    }
    if (!fault.lookalikes.empty()) {
      text +=
          fmt::format(" The evidence cannot tell it from {}: check {}.", list_of(labels(fault.lookalikes)),
                      fault.lookalikes.size() == 1 ? "both" : "them all");
    } else if (!context_.is_corroborated) {
      text += " No other sensor follows it closely, so the change may be real.";
    }
    if (alert_.severity > Severity::kAdvisory) return text;
    return text + (context_.has_lapsed
                       ? " It has not been seen to recover, but by now ordinary ageing could explain as much."
                       : " That is unusual, but not yet more than ordinary ageing could explain.");
  }

  std::string operator()(const DataFault& fault) const {
    if (is_over()) {
      return fmt::format(
          "{} {} {} again.", names(), is_one() ? "is" : "are",
          fault.fault == Fault::kStuck && !fault.is_stale ? "moving" : "giving usable readings");
    }
    const Suspect& first = event_.suspects.front();
    const std::string healthy_estimate = is_one() && !is_missing(first.estimate) ? "; " + implied() : "";
    if (fault.is_stale)
      return fmt::format("{} {} stopped reporting{}.", names(), is_one() ? "has" : "have", healthy_estimate);
    if (fault.fault == Fault::kMissing)
      return fmt::format("{} {} no usable readings{}.", names(), is_one() ? "gives" : "give",
                         healthy_estimate);
    if (fault.fault == Fault::kRange) {
      if (!is_one() || is_missing(first.reading))
        return fmt::format("{} {} impossible readings.", names(), is_one() ? "gives" : "give");
      return fmt::format("{} gives an impossible reading, {:.6g}{}.", names(), first.reading,
                         healthy_estimate);
    }
    if (!is_one()) return fmt::format("{} stopped changing together: their data may be frozen.", names());
    const bool disagrees = std::abs(first.reading - first.estimate) > first.uncertainty;
    return fmt::format("{} is stuck at {}, since {}{}.", names(),
                       with_unit(fmt::format("{:.8g}", first.reading), sensor()), onset(),
                       disagrees ? healthy_estimate : ": in training it never held still for so long");
  }

  std::string operator()(const AssetChange& change) const {
    if (is_over()) {
      return change.is_regime ? "The asset is within the range that it was trained on again."
                              : "The relations between the sensors are back to normal.";
    }
    std::vector<std::string> effects;
    for (const auto& [index, size] : change.effects) {
      const Sensor& about = event_.model->sensors[index];
      const char* direction = change.is_regime ? (size > 0 ? "above its highest" : "below its lowest")
                                               : (size > 0 ? "up" : "down");
      // An alert from an older checkpoint has no sizes.
      effects.push_back(is_missing(size)
                            ? about.label()
                            : fmt::format("{} is {} {}", about.label(), amount(size, about), direction));
    }
    const std::string list = effects.empty() ? "" : ": " + list_of(effects, kMostNamed);
    if (change.is_regime) {
      return fmt::format(
          "The asset is outside the range that it was trained on{}. Sensors are still watched, less closely.",
          list);
    }
    return fmt::format(
        "The relations between the sensors have {} since {}, and no failed instrument explains it{}.",
        alert_.severity > Severity::kAdvisory ? "changed" : "shifted a little", onset(), list);
  }

  std::string operator()(const ConstantMoved& /*moved*/) const {
    const double reading = event_.suspects.front().reading;
    const std::string now = is_missing(reading)
                                ? "has no reading"
                                : "reads " + with_unit(fmt::format("{:.8g}", reading), sensor());
    if (is_over()) return fmt::format("{} has settled, and {}.", names(), now);
    return fmt::format("{} never moved from {:.8g} in training, and {} {}.", names(), sensor().lowest,
                       alert_.severity > Severity::kAdvisory ? "keeps moving: it now" : "now", now);
  }

  std::string operator()(const UnknownMode& /*unknown*/) const {
    if (is_over()) return "The asset is in a known mode again.";
    return fmt::format(
        "{} is {:.8g}, a mode not seen in training, so only stuck, missing and impossible readings are "
        "found.",
        names(), event_.suspects.front().reading);
  }

  std::string operator()(const Silence& /*silence*/) const {
    const std::string interval = format_duration(context_.interval);
    return is_over() ? fmt::format("Data is arriving again, after {}.", interval)
                     : fmt::format("No data for {}.", interval);
  }

  std::string operator()(const SlowInput& /*slow*/) const {
    if (is_over()) return "Samples come at the model's period again.";
    return fmt::format(
        "Samples come every {}, but the model was fitted on one every {}: their dynamics are not judged. "
        "Fit with that period, or send faster.",
        format_duration(context_.interval), format_duration(event_.model->period));
  }

 private:
  [[nodiscard]] bool is_over() const { return !alert_.is_active(); }
  [[nodiscard]] bool is_one() const { return sensors_.size() == 1; }
  [[nodiscard]] const Sensor& sensor() const { return event_.model->sensors[sensors_.front()]; }
  [[nodiscard]] std::string names() const { return list_of(labels(sensors_), kMostNamed - 1); }

  [[nodiscard]] std::vector<std::string> labels(const SensorSet& sensors) const {
    std::vector<std::string> result;
    for (const std::size_t i : sensors) result.push_back(event_.model->sensors[i].label());
    return result;
  }

  // Rows without times are given seconds from 1970 on.
  [[nodiscard]] std::string onset() const {
    const bool is_row = event_.model->period == Duration::zero() && event_.time < Time(kLongestDuration);
    return is_row ? fmt::format("row {}", row_number(event_.onset)) : format_time(event_.onset);
  }

  [[nodiscard]] std::string complaint(const SensorFault& fault) const {
    const std::string size = amount(fault.size, sensor());
    if (fault.span) {
      return fmt::format("has a span error: it shows {:.0f}% of each change, and was last {} {}",
                         100 * (1 + fault.span->slope), size, fault.size > 0 ? "high" : "low");
    }
    if (fault.fault == Fault::kNoise) return "has become noisy, by ± " + size;
    if (fault.fault == Fault::kSpike) return "is spiking, by up to " + size;
    if (fault.fault == Fault::kDrift)
      return fmt::format("is drifting, and has gone {} {}", size, fault.size > 0 ? "high" : "low");
    if (context_.is_corroborated) return fmt::format("reads {} by {}", fault.size > 0 ? "high" : "low", size);
    return fmt::format("has stepped {} by {}", fault.size > 0 ? "up" : "down", size);
  }

  [[nodiscard]] std::string implied() const {
    const Suspect& first = event_.suspects.front();
    const double precision = first.uncertainty / 2;
    return fmt::format("{} {} ± {}",
                       context_.is_corroborated ? "the other sensors imply" : "its history suggests",
                       format_reading(first.estimate, precision),
                       with_unit(format_reading(first.uncertainty, precision), sensor()));
  }

  const Alert& alert_;
  const Event& event_;
  const SummaryContext& context_;
  SensorSet sensors_;
};

}  // namespace

std::string summarize(const Alert& alert, const Event& event, const SummaryContext& context) {
  if (!alert.reason.empty()) return alert.reason;
  std::string text = std::visit(Summary(alert, event, context), alert.finding);
  if (alert.is_open() && alert.recovered)
    text += " It has been coming and going, so the alert stays open for a while.";
  if (context.is_blind) {
    text +=
        " Too few sensors are left to check each other: the rest are watched only for range, rate of change, "
        "stuck and missing readings.";
  }
  return text;
}

}  // namespace eigenwatch
