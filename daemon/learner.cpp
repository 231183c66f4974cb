#include "daemon/learner.h"

#include <fmt/core.h>

#include <algorithm>

#include "core/monitor/monitor.h"
#include "core/statistics.h"

namespace eigenwatch {
namespace {

// As for a log: the usual step of the faster tags.
Duration reporting_period(const std::vector<std::vector<Time>>& arrivals) {
  std::vector<Duration> periods;
  for (const std::vector<Time>& times : arrivals) {
    std::vector<Duration> steps;
    for (std::size_t i = 1; i < times.size(); ++i) steps.push_back(elapsed(times[i - 1], times[i]));
    if (!steps.empty()) periods.push_back(std::clamp<Duration>(median(steps), {}, kLongestDuration));
  }
  return quantile(periods, 0.2);
}

}  // namespace

void Learner::begin(const std::vector<std::string>& slots) {
  const LearnSettings& learn = *settings_.learn;
  width_ = slots.size();
  trainer_.emplace(sensors_named(slots), learn.options);
  // Messages that each hold a whole sample need no period to be put together by.
  const bool whole = std::ranges::all_of(
      arrivals_, [&](const auto& times) { return times.size() == first_.entries.size(); });
  const Duration period = learn.period.value_or(whole ? Duration::zero() : reporting_period(arrivals_));
  const AlignOptions options{.period = period,
                             .resampling = learn.resampling,
                             .on_grid = learn.period.has_value(),
                             .max_age = settings_.max_age.value_or(default_max_age(period)),
                             .longest_fill = settings_.silence.value_or(default_silence_limit(period))};
  aligner_.emplace(width_, options, [this](const Sample& sample) {
    ++samples_;
    trainer_->add(sample.time, sample.values);
  });
  for (const Batch::Entry& entry : first_.entries) push(first_.readings(entry));
  first_ = {};
}

void Learner::push(const Readings& readings) {
  if (readings.first >= width_) return;
  aligner_->push({readings.time, readings.first,
                  readings.values.first(std::min(readings.values.size(), width_ - readings.first))});
}

std::size_t Learner::add(const Readings& readings, const std::vector<std::string>& slots) {
  const std::size_t before = samples_;
  if (aligner_) {
    push(readings);
    return samples_ - before;
  }
  first_.add(readings, 0);
  arrivals_.resize(slots.size());
  std::size_t most = 0;
  for (std::size_t i = 0; i < readings.values.size(); ++i) {
    if (is_absent(readings.values[i])) continue;
    arrivals_[readings.first + i].push_back(readings.time);
    most = std::max(most, arrivals_[readings.first + i].size());
  }
  if (most >= kLeastTrainingRows) begin(slots);
  return samples_ - before;
}

Model Learner::finish() const {
  Model model = trainer_->finish();
  model.provisional = true;
  model.resampling = settings_.learn->resampling;
  model.provenance.sources = {"live messages of " + settings_.name};
  model.provenance.settings = fmt::format("learn from {} samples", settings_.learn->samples);
  return model;
}

}  // namespace eigenwatch
