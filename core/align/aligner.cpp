#include "core/align/aligner.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <utility>

#include "core/linalg/kernels.h"
#include "core/model/model.h"

namespace eigenwatch {
namespace {

constexpr int kTimesToConfirmSetBack = 8;  // consecutive times that confirm a clock set back
constexpr int kTimesToConfirmLeap = 3;
constexpr std::size_t kRemembered = 8192;
constexpr int kShortStepsToResample = 3;  // fewer samples than it takes to raise an alert
constexpr int kLongStepsToStop = 8;

// The end of the period that holds `time`: a sample is stamped no earlier than its readings.
Time grid_point(Time time, Duration period) {
  const Duration past = (time.time_since_epoch() % period + period) % period;
  return past == Duration::zero() ? time : time + std::min(period - past, elapsed(time, Time::max()));
}

std::uint32_t fingerprint(const Readings& readings) {
  std::uint64_t hash = readings.time.time_since_epoch().count() + readings.first;
  for (const double value : readings.values.first(std::min<std::size_t>(readings.values.size(), 4))) {
    hash = std::rotl(hash * 0x9e37'79b9'7f4a'7c15, 29) ^ std::bit_cast<std::uint64_t>(value);
  }
  return (hash * 0x9e37'79b9'7f4a'7c15) >> 32;
}

Duration default_max_age(Duration period) { return std::max<Duration>(std::chrono::hours(1), 100 * period); }

}  // namespace

AlignOptions alignment_for(Duration period, Resampling resampling, bool on_grid, const AlignLimits& limits) {
  return {.period = period,
          .resampling = resampling,
          .on_grid = on_grid,
          .max_age = limits.max_age.value_or(default_max_age(period)),
          .longest_fill = limits.silence.value_or(default_silence_limit(period))};
}

AlignOptions alignment_for(const Model& model, const AlignLimits& limits) {
  AlignOptions options = alignment_for(model.period, model.resampling, false, limits);
  options.fast_step = model.fast_step;
  for (const Sensor& sensor : model.sensors) {
    options.optional.push_back(sensor.role == Role::kRetired ? 1 : 0);
    options.ageless.push_back(sensor.varies() ? 0 : 1);
  }
  return options;
}

Aligner::Aligner(std::size_t tags, AlignOptions options, Sink sink)
    : options_(std::move(options)), sink_(std::move(sink)), values_(tags), carried_(tags) {
  options_.optional.resize(tags);
  options_.ageless.resize(tags);
  required_ = std::ranges::count(options_.optional, 0);
  state_.tags.resize(tags);
  state_.last.resize(tags, kNoValue);
  state_.seen.resize(kRemembered);
  state_.grid = options_.on_grid;
}

bool Aligner::is_whole(const Readings& readings) const {
  if (readings.values.size() < required_) return false;
  std::size_t count = 0;
  for (std::size_t i = 0; i < readings.values.size(); ++i) {
    count += !is_absent(readings.values[i]) && options_.optional[readings.first + i] == 0 ? 1 : 0;
  }
  return count == required_;
}

bool Aligner::joins_open_sample(const Readings& readings) const {
  if (!state_.open) return false;
  if (state_.grid)
    return readings.time <= state_.stamp && elapsed(readings.time, state_.stamp) < 2 * options_.period;
  const Duration apart = elapsed(*state_.opened, readings.time);
  if (apart > options_.period * 9 / 10 || apart < -options_.period / 2) return false;
  for (std::size_t i = 0; i < readings.values.size(); ++i) {
    if (!is_absent(readings.values[i]) && state_.tags[readings.first + i].mentioned) return false;
  }
  return true;
}

bool Aligner::is_leap(Time from, Time to) const {
  return options_.period > Duration::zero() && elapsed(from, to) > default_max_age(options_.period);
}

void Aligner::push(const Readings& readings) {
  // Tags stamped a moment apart may overtake each other, and still belong to the open sample.
  const bool overtaken = state_.newest && readings.time < *state_.newest;
  const bool stale = overtaken && (!joins_open_sample(readings) || readings.time <= state_.emitted);
  if ((stale || state_.resending) && !options_.trusts_order) {
    state_.resending = std::ranges::count(state_.seen, fingerprint(readings)) > 0;
    if (state_.resending) {
      ++late_;
      return;
    }
  }
  if (stale || (state_.newest && is_leap(*state_.newest, readings.time))) {
    defer(readings);
  } else {
    if (!state_.pending.empty()) drop_pending();
    accept(readings);
  }
}

void Aligner::drop_pending() {
  late_ += state_.pending.size();
  state_.pending.clear();
  state_.pending_times = 0;
}

void Aligner::defer(const Readings& readings) {
  std::vector<PendingReadings>& pending = state_.pending;
  const bool ahead = readings.time > state_.newest;
  if (!pending.empty() &&
      (readings.time < pending.back().time || ahead != (pending.back().time > state_.newest)))
    drop_pending();
  if (pending.size() % state_.tags.size() == 0 || readings.time > pending.back().time) ++state_.pending_times;
  pending.push_back({readings.time, readings.first, {readings.values.begin(), readings.values.end()}});
  if (options_.trusts_order || state_.pending_times >= (ahead ? kTimesToConfirmLeap : kTimesToConfirmSetBack))
    accept_pending();
}

void Aligner::accept_pending() {
  flush();
  state_.pending_times = 0;
  state_.newest = state_.opened = state_.emitted = std::nullopt;
  state_.last_complete = std::min(state_.last_complete, std::optional(state_.pending.front().time));
  for (Tag& tag : state_.tags) tag.last_time = std::min(tag.last_time, state_.pending.front().time);
  for (const PendingReadings& deferred : std::exchange(state_.pending, {}))
    accept({deferred.time, deferred.first, deferred.values});
}

void Aligner::track_pace(Duration step) {
  if (step <= Duration::zero() || options_.period == Duration::zero() || options_.on_grid) return;
  const bool short_step = step < options_.fast_step.value_or(options_.period * 3 / 5);
  state_.pace = short_step != state_.grid ? state_.pace + 1 : 0;
  if (state_.pace < (state_.grid ? kLongStepsToStop : kShortStepsToResample)) return;
  flush();
  state_.pace = 0;
  state_.grid = !state_.grid;
  state_.restarts = state_.grid ? 2 : 0;  // the first period on the grid is only part of one
}

void Aligner::open(Time time, bool whole) {
  const Duration period = options_.period;
  state_.opened = state_.stamp = time;
  if (state_.grid) {
    state_.stamp = grid_point(time, period);
    if (state_.stamp <= state_.emitted) state_.stamp = grid_point(*state_.emitted + Duration(1), period);
    resampled_ = true;
  }
  // With tags that report by exception, a period without readings is one in which nothing changed.
  const bool by_exception = (state_.sparse || !whole) && state_.emitted && period > Duration::zero();
  if (by_exception && elapsed(*state_.emitted, state_.stamp) <= options_.longest_fill) {
    while (state_.stamp - *state_.emitted >= period * 3 / 2) emit(*state_.emitted + period);
  }
  state_.open = true;
  state_.awaited = required_;
}

void Aligner::merge(const Readings& readings) {
  for (std::size_t i = 0; i < readings.values.size(); ++i) {
    const double value = readings.values[i];
    if (is_absent(value)) continue;
    Tag& tag = state_.tags[readings.first + i];
    if (!std::exchange(tag.mentioned, true) && options_.optional[readings.first + i] == 0) --state_.awaited;
    state_.last[readings.first + i] = value;
    tag.last_time = readings.time;
    // No absurd value may enter a mean.
    if (state_.grid && std::abs(value) < kAbsurd) tag.mean += (value - tag.mean) / ++tag.usable;
  }
}

void Aligner::accept(const Readings& readings) {
  const Time time = readings.time;
  const std::span<const double> values = readings.values;
  const bool has_all = values.size() == values_.size() && (!kernels::has_nan(values.size(), values.data()) ||
                                                           std::ranges::none_of(values, is_absent));
  const bool whole = has_all || is_whole(readings);
  if (!options_.trusts_order) state_.seen[state_.accepted++ % kRemembered] = fingerprint(readings);
  if (state_.grid && state_.newest) track_pace(elapsed(*state_.newest, time));
  const bool joins = state_.open && joins_open_sample(readings);
  if (!joins) {
    flush();
    if (!state_.grid && state_.opened) track_pace(elapsed(*state_.opened, time));
    open(time, whole);
  }
  state_.newest = std::max(time, state_.newest.value_or(time));
  state_.stamp = std::max(state_.stamp, time);
  if (has_all && !joins && !state_.grid) {
    // A complete row needs no merging.
    std::ranges::copy(values, state_.last.begin());
    state_.last_complete = time;
    state_.open = state_.sparse = false;
    return deliver(time, values);
  }
  merge(readings);
  if (state_.grid ? whole && time == state_.stamp : state_.awaited == 0) flush();
}

void Aligner::emit(Time time) {
  state_.sparse = false;
  for (std::size_t i = 0; i < values_.size(); ++i) {
    Tag& tag = state_.tags[i];
    // Switches and mode numbers are not averaged, as their mean is not a valid value.
    const bool averaged =
        tag.usable > 0 && options_.resampling == Resampling::kMean && options_.ageless[i] == 0;
    values_[i] = averaged ? tag.mean : state_.last[i];
    carried_[i] = tag.mentioned ? 0 : 1;
    if (!tag.mentioned) {
      state_.sparse |= options_.optional[i] == 0 && !is_missing(state_.last[i]);
      if (options_.ageless[i] == 0 &&
          elapsed(std::max(tag.last_time, state_.last_complete.value_or(tag.last_time)), time) >
              options_.max_age)
        values_[i] = kNoValue;
    }
    tag.mean = 0;
    tag.usable = 0;
    tag.mentioned = false;
  }
  deliver(time, values_);
}

void Aligner::deliver(Time time, std::span<const double> values) {
  state_.emitted = time;
  const bool restarts = state_.restarts > 0;
  if (restarts) --state_.restarts;
  sink_({time, values, std::span(carried_).first(state_.sparse ? carried_.size() : 0), restarts});
}

void Aligner::flush() {
  if (std::exchange(state_.open, false)) emit(state_.stamp);
}

void Aligner::finish() {
  if (!state_.pending.empty() && state_.pending.back().time > state_.newest) accept_pending();
  flush();
  drop_pending();
}

}  // namespace eigenwatch
