#include "replay/sampling.h"

#include <algorithm>

#include "core/error.h"
#include "core/monitor/monitor.h"
#include "core/text.h"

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

Selection select_sensors(const Log& log, const Model& model, bool partial,
                         std::vector<std::size_t>& lacking) {
  Selection selection(log.tags().size());
  std::vector<std::string> lacking_names;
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
    if (tag || sensor.role == Role::kRetired) continue;
    lacking.push_back(place);
    lacking_names.push_back(sensor.name);
  }
  const bool none = std::ranges::none_of(selection, &Selection::value_type::has_value);
  if (!lacking.empty() && (!partial || none)) {
    throw Error("the log lacks {} of the model: {}. It has {}{}", count_of(lacking.size(), "sensor"),
                list_of(lacking_names, 20), list_of(log.tags(), 20),
                none ? "" : ". To go on without, give --partial");
  }
  return selection;
}

std::vector<std::string> read_samples(Log& log, const Selection& selection, std::size_t width,
                                      AlignOptions options, const Aligner::Sink& sink,
                                      const Progress& progress) {
  if (!log.timed()) options.period = {};
  options.trusts_order = !log.has_messages();
  const Duration period = options.period;
  Aligner aligner(width, std::move(options), sink);
  log.read(
      selection, [&](const Readings& readings) { aligner.push(readings); }, progress);
  aligner.finish();
  std::vector<std::string> account = log.account();
  if (aligner.resampled())
    account.push_back(fmt::format("Resampled to one sample every {}.", format_duration(period)));
  if (aligner.late() > 0)
    account.push_back(fmt::format("Dropped {} older than the ones before.", count_of(aligner.late(), "row")));
  return account;
}

}  // namespace eigenwatch
