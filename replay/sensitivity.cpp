#include "replay/sensitivity.h"

#include <algorithm>
#include <cmath>

#include "core/simulate/injection.h"
#include "io/parallel.h"

namespace eigenwatch {
namespace {

constexpr std::size_t kMostStretches = 8;
constexpr double kLargest = 10;  // in the sensor's standard deviations
constexpr double kSmallest = 0.005;
constexpr int kHalvings = 7;  // bisection steps, which find the bias to within about 6%

}  // namespace

void Sensitivity::observe(const Sample& sample, const Assessment& assessment) {
  if (assessment.alert || assessment.activity != Activity::kRunning) return open_.clear();
  open_.insert(open_.end(), sample.values.begin(), sample.values.end());
  if (open_.size() < (kLeadIn + kFaultLength) * sample.values.size()) return;
  if (seen_++ % stride_ == 0) stretches_.push_back(open_);
  open_.clear();
  if (stretches_.size() <= kMostStretches) return;
  for (std::size_t i = 1; 2 * i < stretches_.size(); ++i) stretches_[i] = std::move(stretches_[2 * i]);
  stretches_.resize((stretches_.size() + 1) / 2);
  stride_ *= 2;
}

bool Sensitivity::is_caught(std::size_t sensor, double bias) const {
  const Model& model = *model_->model;
  const std::size_t width = model.sensors.size();
  const auto names_sensor = [&](const Event& event) {
    // Any bias moves a coarse sensor off its resting value, which then looks stuck. That is not a detection.
    return event.cause == Cause::kSensor && event.suspects.front().fault != Fault::kStuck &&
           std::ranges::count(event.suspects, model.sensors[sensor].name, &Suspect::sensor) > 0;
  };
  std::size_t missed = 0;
  for (Stretch stretch : stretches_) {
    bias = -bias;
    Injector injector({.sensor = sensor, .size = bias, .start = kLeadIn});
    Monitor monitor("", model_);
    bool caught = false;
    for (Index row = 0; row < kLeadIn + kFaultLength && !caught; ++row) {
      const std::span<double> sample = std::span(stretch).subspan(row * width, width);
      const bool on = injector.apply(sample);
      monitor.step({Time(row * model.period), sample});
      caught = on && std::ranges::any_of(monitor.events(), names_sensor);
      monitor.events().clear();
    }
    if (!caught && 4 * ++missed > stretches_.size()) return false;
  }
  return true;
}

std::optional<double> Sensitivity::smallest_bias(std::size_t sensor) const {
  const Model& model = *model_->model;
  const double unit = model.modes.front().relationships.unit[static_cast<Index>(sensor)];
  double caught = kLargest * unit;
  double missed = kSmallest * unit;
  if (model.sensors[sensor].role != Role::kChecked || !is_caught(sensor, caught)) return std::nullopt;
  for (int i = 0; i < kHalvings; ++i) {
    const double middle = std::sqrt(caught) * std::sqrt(missed);
    (is_caught(sensor, middle) ? caught : missed) = middle;
  }
  return caught;
}

std::vector<std::optional<double>> Sensitivity::smallest_biases() const {
  std::vector<std::optional<double>> biases;
  std::size_t next = 0;
  map_in_order([&] { return next < model_->size() ? std::optional(next++) : std::nullopt; },
               [&](std::size_t sensor) { return smallest_bias(sensor); },
               [&](std::optional<double> bias) { biases.push_back(bias); });
  return biases;
}

}  // namespace eigenwatch
