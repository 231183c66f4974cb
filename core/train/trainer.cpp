#include "core/train/trainer.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <utility>

#include "core/error.h"
#include "core/reading.h"
#include "core/size_limits.h"
#include "core/text.h"
#include "core/train/model_fit.h"
#include "core/train/revision.h"
#include "core/train/trainer_state.h"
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
    : options_(std::move(options)),
      most_windows_(sample_windows(options_, sensors.size())),
      state_(std::make_unique<TrainerState>()),
      folding_(StreamFactor::kLanes) {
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
      most_windows_(sample_windows(options_, prior_ ? prior_->sensors.size() : 0)),
      state_(std::make_unique<TrainerState>()),
      folding_(StreamFactor::kLanes) {
  if (!prior_) throw Error("an update needs a model");
  validate(options_);
  draft_.sensors = prior_->sensors;
  draft_.running = prior_->running;
  draft_.mode_sensor = prior_->mode_sensor;
  draft_.provenance.parent = prior_->hash;
}

Trainer::~Trainer() = default;

void Trainer::interrupt() { state_->follows = false; }

std::uint64_t Trainer::rows() const { return state_->rows_read - state_->stopped_rows; }

const TrainerState& Trainer::state() const {
  await_folds();
  return *state_;
}

void Trainer::add(Time time, std::span<const double> sample) {
  if (sample.size() != draft_.sensors.size()) {
    throw Error("a sample has {}, but the model has {}", count_of(sample.size(), "value"),
                count_of(draft_.sensors.size(), "sensor"));
  }
  if (state_->rows_read++ == 0) state_->from = time;
  state_->to = time;
  const auto usable = [&](std::size_t i) {
    return draft_.sensors[i].is_usable(sample[i]) ? sample[i] : kNoValue;
  };
  if (draft_.running && !state_->gate.admits(*draft_.running, time, usable(draft_.running->sensor))) {
    ++state_->stopped_rows;
    state_->follows = false;
    return;
  }
  bool absurd = false;
  const std::span<double> row = state_->window.append(time, sample, std::exchange(state_->follows, true));
  for (std::size_t i = 0; i < sample.size(); ++i) {
    const Sensor& sensor = draft_.sensors[i];
    const bool is_usable = sensor.is_usable(sample[i]);
    absurd |= !is_usable && !is_missing(sample[i]) && !sensor.can_read(sample[i]);
    row[i] = sensor.role == Role::kRetired ? sensor.lowest : is_usable ? sample[i] - sensor.offset : kNoValue;
  }
  if (absurd) ++state_->absurd_rows;
  if (state_->window.size() == Window::kRows) close_window();
}

void Trainer::await_folds() const {
  for (std::future<void>& lane : folding_) {
    if (lane.valid()) lane.get();
  }
}

void Trainer::fold(const Window& window) {
  StreamFactor& stream = *state_->stream;
  stream.offered += static_cast<double>(window.size());
  // A thread costs more than a small window's fold.
  constexpr std::size_t kLeastSensorsForThreads = 40;
  if (options_.threads == 1 || draft_.sensors.size() < kLeastSensorsForThreads) return stream.add(window);
  std::future<void>& lane = folding_[window.number % folding_.size()];
  if (lane.valid()) lane.get();
  lane = std::async(std::launch::async, [&stream, window] { stream.add(window); });
}

void Trainer::update_screening() {
  await_folds();
  state_->stream->learn_screening(assemble(state_->reservoir, state_->window, std::ssize(draft_.sensors)),
                                  options_.threads);
}

void Trainer::close_window() {
  if (state_->reservoir.size() >= most_windows_ && !state_->stream) {
    state_->stream = StreamFactor();
    state_->stream->lanes.fill(Factor(std::ssize(draft_.sensors)));
    update_screening();
    for (const Window& window : state_->reservoir) fold(window);
  } else if (state_->stream && std::has_single_bit(state_->window.number) &&
             std::countr_zero(state_->window.number) % 2 == 0) {
    update_screening();  // each time the stream has grown fourfold
  }
  if (state_->stream) fold(state_->window);
  offer(state_->window, state_->reservoir, most_windows_);
  state_->window.begin_next();
}

void Trainer::restore(TrainerState saved) {
  await_folds();
  *state_ = std::move(saved);
  interrupt();
}

Model Trainer::finish() const {
  Model model = draft_;
  model.provenance.version = kVersion;
  model.provenance.rows_read = state_->rows_read;
  model.provenance.from = state_->from;
  model.provenance.to = state_->to;
  model.provenance.timed = options_.timed;
  model.false_alarm_rate = options_.false_alarm_rate;
  if (state_->stopped_rows > 0) {
    model.notes.push_back(fmt::format("Left out {} in which the asset was stopped or settling.",
                                      count_of(state_->stopped_rows, "row")));
  }
  if (state_->absurd_rows > 0) {
    model.notes.push_back(
        fmt::format("Took impossible readings as missing in {}.", count_of(state_->absurd_rows, "row")));
  }
  if (rows() < kLeastTrainingRows) {
    throw Error("there {} only {} to learn from{}, and a model needs at least {}", rows() == 1 ? "is" : "are",
                count_of(rows(), "row"), state_->stopped_rows > 0 ? " while the asset is running" : "",
                kLeastTrainingRows);
  }
  std::optional<StreamFactor> stream = state().stream;
  if (stream) {
    stream->offered += static_cast<double>(state_->window.size());
    stream->add(state_->window);
  }
  fit_model({.options = options_, .stream = stream ? &*stream : nullptr, .prior = prior_.get()},
            assemble(state_->reservoir, state_->window, std::ssize(model.sensors)), model);
  return model;
}

}  // namespace eigenwatch
