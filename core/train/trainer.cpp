#include "core/train/trainer.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <utility>

#include "core/error.h"
#include "core/limits.h"
#include "core/reading.h"
#include "core/text.h"
#include "core/train/model_fit.h"
#include "core/train/revision.h"
#include "core/version.h"

namespace eigenwatch {
namespace {

std::size_t sample_windows(const FitOptions& options, std::size_t sensors) {
  constexpr std::size_t kValues = 3'000'000;
  constexpr std::size_t kMostRows = 32768;
  const std::size_t rows =
      std::min(std::max(kValues / std::max<std::size_t>(sensors, 1), 3 * sensors), kMostRows);
  return std::max<std::size_t>(options.sample_rows.value_or(rows) / Window::kRows, 1);
}

}  // namespace

std::vector<Sensor> sensors_named(const std::vector<std::string>& names) {
  std::vector<Sensor> sensors;
  sensors.reserve(names.size());
  for (const std::string& name : names) sensors.push_back({.name = name});
  return sensors;
}

Trainer::Trainer(std::vector<Sensor> sensors, FitOptions options)
    : options_(std::move(options)), reservoir_(sample_windows(options_, sensors.size())) {
  validate(options_);
  if (sensors.size() > kMaxSensors) {
    throw Error("there are {}, but one asset may have at most {}", count_of(sensors.size(), "sensor"),
                kMaxSensors);
  }
  draft_.sensors = std::move(sensors);
  for (const std::string& name : options_.drivers) {
    draft_.sensors[require_sensor(draft_, name)].role = Role::kDriver;
  }
  if (const auto& rule = options_.running) {
    draft_.running = {require_sensor(draft_, rule->sensor), rule->above, rule->inclusive, rule->threshold,
                      options_.settle};
  }
  if (options_.mode_column) {
    draft_.mode_sensor = require_sensor(draft_, *options_.mode_column);
    draft_.sensors[*draft_.mode_sensor].role = Role::kSwitch;
  }
}

Trainer::Trainer(std::shared_ptr<const Model> prior, FitOptions options)
    : options_(std::move(options)),
      prior_(std::move(prior)),
      reservoir_(sample_windows(options_, prior_->sensors.size())) {
  validate(options_);
  draft_.sensors = prior_->sensors;
  draft_.running = prior_->running;
  draft_.mode_sensor = prior_->mode_sensor;
  draft_.provenance.parent = prior_->hash;
}

void Trainer::add(Time time, std::span<const double> sample) {
  Provenance& provenance = draft_.provenance;
  if (provenance.rows_read++ == 0) provenance.from = time;
  provenance.to = time;
  const auto usable = [&](std::size_t i) {
    return draft_.sensors[i].can_read(sample[i]) ? sample[i] : kNoValue;
  };
  if (draft_.running && !gate_.admits(*draft_.running, time, usable(draft_.running->sensor))) {
    ++stopped_rows_;
    follows_ = false;
    return;
  }
  bool absurd = false;
  for (std::size_t i = 0; i < sample.size(); ++i) {
    const Sensor& sensor = draft_.sensors[i];
    const bool unusable = !is_missing(sample[i]) && !sensor.can_read(sample[i]);
    absurd |= unusable;
    const bool missing = unusable || std::ranges::count(sensor.missing_codes, sample[i]) > 0;
    window_.values.push_back(sensor.role == Role::kRetired ? sensor.lowest
                             : missing                     ? kNoValue
                                                           : sample[i] - sensor.offset);
  }
  if (absurd) ++absurd_rows_;
  window_.times.push_back(time);
  window_.follows.push_back(std::exchange(follows_, true));
  if (window_.size() == Window::kRows) close_window();
}

void Trainer::close_window() {
  const Index columns = std::ssize(draft_.sensors);
  if (reservoir_.full() && !stream_) {
    stream_.emplace(columns);
    stream_->judge_by(reservoir_.assemble(window_, columns));
    for (const Window& window : reservoir_.windows()) stream_->add(window);
  } else if (stream_ && std::has_single_bit(window_.number) && std::countr_zero(window_.number) % 2 == 0) {
    stream_->judge_by(reservoir_.assemble(window_, columns));  // each time the stream has grown fourfold
  }
  if (stream_) stream_->add(window_);
  reservoir_.offer(window_);
  ++window_.number;
  window_.values.clear();
  window_.times.clear();
  window_.follows.clear();
}

Model Trainer::finish() const {
  Model model = draft_;
  model.provenance.version = kVersion;
  model.provenance.timed = options_.timed;
  model.false_alarm_rate = options_.false_alarm_rate;
  if (stopped_rows_ > 0) {
    model.notes.push_back(fmt::format("Left out {} in which the asset was stopped or settling.",
                                      count_of(stopped_rows_, "row")));
  }
  if (absurd_rows_ > 0) {
    model.notes.push_back(
        fmt::format("Took impossible readings as missing in {}.", count_of(absurd_rows_, "row")));
  }
  if (rows() < kLeastTrainingRows) {
    throw Error("there {} only {} to learn from{}, and a model needs at least {}", rows() == 1 ? "is" : "are",
                count_of(rows(), "row"), stopped_rows_ > 0 ? " while the asset is running" : "",
                kLeastTrainingRows);
  }
  std::optional<StreamFactor> stream = stream_;
  if (stream) stream->add(window_);
  fit_model({.options = options_, .stream = stream ? &*stream : nullptr, .prior = prior_.get()},
            reservoir_.assemble(window_, std::ssize(model.sensors)), model);
  return model;
}

}  // namespace eigenwatch
