#include "replay/fit.h"

#include <algorithm>

#include "core/error.h"
#include "core/text.h"
#include "ingest/history/tag_sheet.h"
#include "io/parallel.h"

namespace eigenwatch {
namespace {

// The sensors of a new model, and the sensor that each of the history's tags maps to.
std::pair<std::vector<Sensor>, Selection> choose_sensors(const HistoryReader& history, FitRequest& request) {
  std::vector<std::size_t> tags = request.tags;

  // In files from before and after a renaming, the old and the new tag are the same sensor.
  std::vector<std::pair<std::size_t, std::size_t>> merged;
  for (const auto& [from, to] : request.renamings) {
    const auto old_tag = history.find_tag(from);
    const auto new_tag = history.find_tag(to);
    if (!old_tag) require_tag(history, to, "--rename");
    if (!old_tag || !new_tag || old_tag == new_tag) continue;
    if (history.is_wide()) throw Error("--rename would give two columns the name {}", to);
    std::erase(tags, *old_tag);
    merged.emplace_back(*old_tag, *new_tag);
  }
  Selection selection = select_tags(history, tags);
  for (const auto& [old_tag, new_tag] : merged) selection[old_tag] = selection[new_tag];

  std::vector<Sensor> sensors;
  for (const std::size_t tag : tags) {
    Sensor& sensor = sensors.emplace_back(Sensor{.name = history.tags()[tag]});
    for (const auto& [from, to] : request.renamings) {
      if (history.find_tag(from) == tag || history.find_tag(to) == tag)
        sensor = {.name = to, .aliases = {from}};
    }
  }
  if (!request.tag_sheet.empty() && apply_tag_sheet(request.tag_sheet, sensors) == 0) {
    throw Error("the tag sheet lists none of the history file's tags, which are {}", history.tag_list());
  }
  const auto resolve_name = [&](std::string& name) {
    const auto tag = history.find_tag(name);
    if (tag && !selection[*tag])
      throw Error("the column {} is ignored or contains text, but this option needs a column of numbers",
                  name);
    if (tag) name = sensors[*selection[*tag]].name;
  };
  std::ranges::for_each(request.options.drivers, resolve_name);
  if (request.options.running) resolve_name(request.options.running->sensor);
  if (request.options.mode_column) resolve_name(*request.options.mode_column);
  return {std::move(sensors), std::move(selection)};
}

}  // namespace

FitJob::FitJob(const HistoryReader& history, FitRequest request)
    : history_(history), request_(std::move(request)) {
  FitOptions& options = request_.options;
  options.timed = history.timed();
  if (!history.timed() && options.settle > Duration::zero())
    throw Error("--settle needs a history file with times");
  if (const auto& prior = request_.prior) {
    consumer_ = {select_sensors(history, *prior), prior->sensors.size(),
                 alignment_for(*prior, {request_.sampling.max_age})};
    lacking_sensors(history, *prior, consumer_.selection, false);
    trainer_.emplace(prior, options);
  } else {
    auto [sensors, places] = choose_sensors(history, request_);
    consumer_ = {std::move(places), sensors.size(), alignment_for(history, request_.sampling)};
    trainer_.emplace(std::move(sensors), options);
  }
  resampling_ = consumer_.alignment.resampling;
  consumer_.sink = [this](const Sample& sample) { take(sample); };
}

void FitJob::take(const Sample& sample) {
  if (request_.times.contains(sample.time)) {
    ++taken_;
    return trainer_->add(sample.time, sample.values);
  }
  ++(request_.times.window.contains(sample.time) ? excluded_ : outside_);
  trainer_->interrupt();
}

FitResult FitJob::finish(std::vector<std::string> read_notes,
                         const std::shared_future<std::string>& history_hash) const {
  if (taken_ == 0) throw Error("--from, --to and --exclude leave no rows. {}", read_notes.front());
  if (outside_ > 0)
    read_notes.push_back(fmt::format("Left out {} outside --from and --to.", count_of(outside_, "row")));

  Model model = trainer_->finish();
  if (excluded_ > 0)
    model.notes.insert(model.notes.begin(),
                       fmt::format("Left out {} in the excluded ranges.", count_of(excluded_, "row")));
  // Keep the --missing codes in the model, because later history files and live messages use the same ones.
  for (const std::string& text : history_.options().missing) {
    const std::optional<double> code = parse_value(text);
    for (Sensor& sensor : model.sensors) {
      if (code && std::isfinite(*code) && !sensor.is_missing_code(*code))
        sensor.missing_codes.push_back(*code);
    }
  }
  model.resampling = resampling_;
  model.provenance.data_hash = history_hash.get();
  model.provenance.sources = history_.file_names();
  model.provenance.settings = request_.settings;
  return {std::move(model), std::move(read_notes)};
}

FitResult fit(HistoryReader& history, FitRequest request, const Progress& progress) {
  const std::shared_future<std::string> hash = std::async(std::launch::async, [&] { return history.hash(); });
  request.options.threads = cores();
  FitJob job(history, std::move(request));
  return job.finish(read_samples(history, {job.take_consumer()}, progress), hash);
}

}  // namespace eigenwatch
