#include "replay/sampling.h"

#include <algorithm>
#include <set>

#include "core/error.h"
#include "core/model/model.h"
#include "core/text.h"
#include "ingest/route/reading_demux.h"

namespace eigenwatch {

AlignOptions alignment_for(const HistoryReader& history, const Sampling& sampling) {
  if (sampling.period && !history.timed()) throw Error("--period needs a history file with times");
  if (sampling.period && *sampling.period < history.period() * 3 / 4 && history.is_wide()) {
    throw Error("--period is {}, but the history file has a row only every {}",
                format_duration(*sampling.period), format_duration(history.period()));
  }
  // In a wide table each row is already a sample.
  const Duration period = sampling.period.value_or(history.is_wide() ? Duration::zero() : history.period());
  return alignment_for(period, sampling.resampling, sampling.period.has_value(), {sampling.max_age});
}

Selection select_tags(const HistoryReader& history, const std::vector<std::size_t>& tags) {
  Selection selection(history.tags().size());
  for (std::size_t place = 0; place < tags.size(); ++place) selection[tags[place]] = place;
  return selection;
}

Selection select_sensors(const HistoryReader& history, const Model& model) {
  Selection selection(history.tags().size());
  for (std::size_t place = 0; place < model.sensors.size(); ++place) {
    const Sensor& sensor = model.sensors[place];
    std::optional<std::size_t> tag = history.find_tag(sensor.name);
    for (const std::string& alias : sensor.aliases) {
      // In a single table the sensor's name wins over an alias. Files from before and after a renaming each
      // have one of the two, so both are used.
      const std::optional<std::size_t> other = history.find_tag(alias);
      if (other && (!tag || !history.is_wide()) && !selection[*other]) selection[*other] = place;
      if (!tag) tag = other;
    }
    if (tag) selection[*tag] = place;
  }
  return selection;
}

std::vector<std::size_t> lacking_sensors(const HistoryReader& history, const Model& model,
                                         const Selection& selection, bool partial) {
  std::vector<std::size_t> lacking;
  std::vector<std::string> names;
  for (std::size_t place = 0; place < model.sensors.size(); ++place) {
    if (model.sensors[place].role == Role::kRetired || std::ranges::count(selection, place) > 0) continue;
    lacking.push_back(place);
    names.push_back(model.sensors[place].name);
  }
  const bool none = std::ranges::none_of(selection, &Selection::value_type::has_value);
  if (!lacking.empty() && (!partial || none)) {
    throw Error("the history file lacks {} of the model: {}. Its tags are {}{}",
                count_of(lacking.size(), "sensor"), list_of(names, 20), history.tag_list(),
                none ? "" : ". Give --partial to continue without the missing sensors");
  }
  return lacking;
}

std::size_t require_tag(const HistoryReader& history, const std::string& name, std::string_view option) {
  const std::optional<std::size_t> tag = history.find_tag(name);
  if (!tag)
    throw Error("{} names {}, which is not in the history file. Its tags are {}", option, name,
                history.tag_list());
  return *tag;
}

std::vector<std::size_t> sensor_tags_without(HistoryReader& history,
                                             const std::vector<std::string>& ignored) {
  std::vector<std::size_t> tags = history.sensor_tags();
  for (const std::string& name : ignored) {
    if (!history.has_other_column(name)) std::erase(tags, require_tag(history, name, "--ignore"));
  }
  if (tags.empty()) throw Error("no sensors are left to fit");
  return tags;
}

std::vector<std::string> read_samples(HistoryReader& history, std::vector<SampleConsumer> consumers,
                                      const Progress& progress) {
  std::vector<Aligner> aligners;
  std::vector<Selection> selections;
  for (SampleConsumer& consumer : consumers) {
    if (!history.timed()) consumer.alignment.period = {};
    consumer.alignment.trusts_order = !history.has_messages();
    aligners.emplace_back(consumer.width, consumer.alignment, std::move(consumer.sink));
    selections.push_back(std::move(consumer.selection));
  }
  if (consumers.size() == 1) {
    history.read(
        selections[0], [&](const Readings& readings) { aligners[0].push(readings); }, progress);
  } else {
    ReadingDemux demux(selections,
                       [&](std::size_t consumer, const Readings& own) { aligners[consumer].push(own); });
    history.read(demux.selection(), std::bind_front(&ReadingDemux::dispatch, &demux), progress);
  }
  std::set<Duration> resampled;
  std::uint64_t late = 0;
  for (std::size_t i = 0; i < aligners.size(); ++i) {
    aligners[i].finish();
    if (aligners[i].resampled()) resampled.insert(consumers[i].alignment.period);
    late += aligners[i].late();
  }
  std::vector<std::string> read_notes = history.read_notes();
  for (const Duration period : resampled)
    read_notes.push_back(fmt::format("Resampled to one sample every {}.", format_duration(period)));
  if (late > 0)
    read_notes.push_back(
        fmt::format("Dropped {} that had an earlier time than the rows before.", count_of(late, "row")));
  return read_notes;
}

}  // namespace eigenwatch
