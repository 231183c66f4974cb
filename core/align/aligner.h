#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "core/align/sample.h"
#include "core/reading.h"
#include "core/resampling.h"

namespace eigenwatch {

struct Model;

struct AlignOptions {
  Duration period{};  // zero: a sample for each timestamp
  Resampling resampling = Resampling::kMean;
  bool on_grid = false;  // resample from the start, not only once readings prove faster than the period
  std::optional<Duration> fast_step;   // samples closer than this are faster; by default 3/5 of the period
  bool trusts_order = false;           // no reading is late: an older time means that the clock was set back
  Duration max_age{};                  // how long a tag's last value is carried forward
  Duration longest_fill{};             // a longer pause is a gap, not a run of unchanged samples
  std::vector<std::uint8_t> optional;  // 1 for tags that no sample waits for
  std::vector<std::uint8_t> ageless;   // 1 for tags whose last value is carried forward for ever
};

// The alignment settings that a user may give. The defaults depend on the period.
struct AlignLimits {
  std::optional<Duration> max_age;
  std::optional<Duration> silence;
};

// The options for an asset without a model. `on_grid` says that the user asked for this period.
AlignOptions alignment_for(Duration period, Resampling resampling, bool on_grid, const AlignLimits& limits);

// The options under which a model's samples are made.
AlignOptions alignment_for(const Model& model, const AlignLimits& limits);

// Readings of consecutive tags at one time. kAbsent marks a tag among them that is not mentioned.
struct Readings {
  Time time;
  std::size_t first = 0;
  std::span<const double> values;
};

// Makes samples from readings that come a few tags at a time, by exception, or faster than the period.
// It never looks ahead: a sample holds only readings from its time or before.
//
// Readings of different tags within one period merge, and a tag that repeats starts the next sample.
// Older readings are late, and so is one far ahead of its neighbours, unless several new ones in order
// show that the clock has jumped.
class Aligner {
 public:
  using Sink = std::function<void(const Sample&)>;

  struct Tag {
    double mean = 0;  // of the open sample's readings
    std::uint32_t usable = 0;
    bool mentioned = false;
    Time last_time;
  };
  struct PendingReadings {
    Time time;
    std::size_t first = 0;
    std::vector<double> values;
  };
  struct State {
    std::vector<Tag> tags;
    std::vector<double> last;           // each tag's value
    std::optional<Time> last_complete;  // when all tags last came together; Tag::last_time omits this
    std::size_t awaited = 0;            // tags that the open sample still lacks
    std::optional<Time> newest;
    std::optional<Time> opened;  // the first reading of the latest sample
    std::optional<Time> emitted;
    Time stamp;  // of the open sample
    bool open = false;
    bool grid = false;
    bool sparse = false;  // whether the last sample had values carried forward
    int pace = 0;         // consecutive steps that suggest switching resampling on or off
    int restarts = 0;     // samples yet to be marked as restarting
    std::vector<PendingReadings> pending;
    int pending_times = 0;
    std::vector<std::uint32_t> seen;  // a ring of fingerprints, to tell a resend from a clock set back
    std::uint64_t accepted = 0;
    bool resending = false;
  };

  Aligner(std::size_t tags, AlignOptions options, Sink sink);

  void push(const Readings& readings);

  // Gives up waiting for the rest of a sample.
  void flush();

  // Call at the end of the input. Also resolves the readings that were deferred as possibly late.
  void finish();

  [[nodiscard]] const State& state() const { return state_; }
  void restore(State saved) { state_ = std::move(saved); }

  [[nodiscard]] std::uint64_t late() const { return late_; }
  [[nodiscard]] bool resampled() const { return resampled_; }

 private:
  [[nodiscard]] bool joins_open_sample(const Readings& readings) const;
  [[nodiscard]] bool is_whole(const Readings& readings) const;
  [[nodiscard]] bool is_leap(Time from, Time to) const;
  void defer(const Readings& readings);
  void accept_pending();
  void drop_pending();
  void accept(const Readings& readings);
  void merge(const Readings& readings);
  void deliver(Time time, std::span<const double> values);
  void track_pace(Duration step);
  void open(Time time, bool whole);
  void emit(Time time);

  AlignOptions options_;
  Sink sink_;
  State state_;
  std::size_t required_;
  std::vector<double> values_;
  std::vector<std::uint8_t> carried_;
  bool resampled_ = false;
  std::uint64_t late_ = 0;
};

}  // namespace eigenwatch
