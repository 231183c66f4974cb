#include "replay/sampling.h"

#include <algorithm>
#include <set>

#include "core/error.h"
#include "core/monitor/monitor.h"
#include "core/text.h"
#include "ingest/dealer.h"

namespace eigenwatch {

AlignOptions alignment_for(const Log& log, const Sampling& sampling) {
  if (sampling.period && !log.timed()) throw Error("--period needs a log with times");
  if (sampling.period && *sampling.period < log.period() * 3 / 4 && log.is_wide()) {
    throw Error("--period is {}, but the log has a row only every {}", format_duration(*sampling.period),
                format_duration(log.period()));
  }
  // A wide log's rows are samples as they stand.
  const Duration period = sampling.period.value_or(log.is_wide() ? Duration::zero() : log.period());
  return {.period = period,
          .resampling = sampling.resampling,
          .on_grid = sampling.period.has_value(),
          .max_age = sampling.max_age.value_or(default_max_age(period)),
          .longest_fill = default_silence_limit(period)};
}

Selection select_tags(const Log& log, const std::vector<std::size_t>& tags) {
  Selection selection(log.tags().size());
  for (std::size_t place = 0; place < tags.size(); ++place) selection[tags[place]] = place;
  return selection;
}

Selection select_sensors(const Log& log, const Model& model) {
  Selection selection(log.tags().size());
  for (std::size_t place = 0; place < model.sensors.size(); ++place) {
    const Sensor& sensor = model.sensors[place];
    std::optional<std::size_t> tag = log.find_tag(sensor.name);
    for (const std::string& alias : sensor.aliases) {
      // In one table the name wins. Files from before and after a renaming each have one of the two.
      const std::optional<std::size_t> other = log.find_tag(alias);
      if (other && (!tag || !log.is_wide()) && !selection[*other]) selection[*other] = place;
      if (!tag) tag = other;
    }
    if (tag) selection[*tag] = place;
  }
  return selection;
}

std::vector<std::size_t> lacking_sensors(const Log& log, const Model& model, const Selection& selection,
                                         bool partial) {
  std::vector<std::size_t> lacking;
  std::vector<std::string> names;
  for (std::size_t place = 0; place < model.sensors.size(); ++place) {
    if (model.sensors[place].role == Role::kRetired || std::ranges::count(selection, place) > 0) continue;
    lacking.push_back(place);
    names.push_back(model.sensors[place].name);
  }
  const bool none = std::ranges::none_of(selection, &Selection::value_type::has_value);
  if (!lacking.empty() && (!partial || none)) {
    throw Error("the log lacks {} of the model: {}. It has {}{}", count_of(lacking.size(), "sensor"),
                list_of(names, 20), list_of(log.tags(), 20),
                none ? "" : ". To go on without, give --partial");
  }
  return lacking;
}

std::size_t require_tag(const Log& log, const std::string& name, std::string_view option) {
  const std::optional<std::size_t> tag = log.find_tag(name);
  if (!tag)
    throw Error("{} names {}, which the log does not have; it has {}", option, name, list_of(log.tags(), 20));
  return *tag;
}

std::vector<std::size_t> sensor_tags_without(Log& log, const std::vector<std::string>& ignored) {
  std::vector<std::size_t> tags = log.sensor_tags();
  for (const std::string& name : ignored) {
    if (!log.has_other_column(name)) std::erase(tags, require_tag(log, name, "--ignore"));
  }
  if (tags.empty()) throw Error("no sensors are left to fit");
  return tags;
}

std::vector<std::string> read_samples(Log& log, std::vector<SampleTaker> takers, const Progress& progress) {
  std::vector<Aligner> aligners;
  std::vector<Selection> selections;
  for (SampleTaker& taker : takers) {
    if (!log.timed()) taker.alignment.period = {};
    taker.alignment.trusts_order = !log.has_messages();
    aligners.emplace_back(taker.width, taker.alignment, std::move(taker.sink));
    selections.push_back(std::move(taker.selection));
  }
  if (takers.size() == 1) {
    log.read(
        selections[0], [&](const Readings& readings) { aligners[0].push(readings); }, progress);
  } else {
    Dealer dealer(selections, [&](std::size_t taker, const Readings& own) { aligners[taker].push(own); });
    log.read(dealer.selection(), std::bind_front(&Dealer::deal, &dealer), progress);
  }
  std::set<Duration> resampled;
  std::uint64_t late = 0;
  for (std::size_t i = 0; i < aligners.size(); ++i) {
    aligners[i].finish();
    if (aligners[i].resampled()) resampled.insert(takers[i].alignment.period);
    late += aligners[i].late();
  }
  std::vector<std::string> account = log.account();
  for (const Duration period : resampled)
    account.push_back(fmt::format("Resampled to one sample every {}.", format_duration(period)));
  if (late > 0)
    account.push_back(fmt::format("Dropped {} older than the ones before.", count_of(late, "row")));
  return account;
}

}  // namespace eigenwatch
