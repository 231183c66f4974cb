#include "replay/group.h"

#include <deque>
#include <map>

#include "core/error.h"
#include "core/parallel.h"
#include "core/text.h"
#include "io/parallel.h"

namespace eigenwatch {
namespace {

// Limits memory, as each fit keeps a sample of its rows until the pass ends.
constexpr std::size_t kSensorsPerPass = 700;

// The tags' common prefix up to a separator, made safe for a file name and a topic. Empty if there is none.
std::string common_stem(const std::vector<std::string>& names) {
  std::string stem = names.front();
  for (const std::string& name : names)
    stem.erase(std::mismatch(stem.begin(), stem.end(), name.begin(), name.end()).first, stem.end());
  const std::size_t separator = stem.find_last_of("._-/: \\");
  stem.resize(separator == std::string::npos ? 0 : std::min<std::size_t>(separator, 64));
  std::ranges::replace_if(
      stem, [](char c) { return !is_letter(c) && !is_digit(c) && c != '_'; }, '-');
  return stem.size() < 2 || stem.front() == '-' ? "" : stem;
}

// Names each asset after its tags' prefix, unless another group's tags have it too, as with TI.
void name_assets(std::vector<ProposedAsset>& assets) {
  std::vector<std::string> stems;
  for (const ProposedAsset& asset : assets) stems.push_back(common_stem(asset.sensors));
  for (std::size_t i = 0; i < assets.size(); ++i) {
    const std::string_view own = std::string_view(assets[i].sensors.front()).substr(0, stems[i].size() + 1);
    bool is_distinctive = !stems[i].empty() && !folded(stems[i]).starts_with("group");
    for (std::size_t other = 0; other < assets.size() && is_distinctive; ++other) {
      const auto has_stem = [&](const std::string& sensor) { return sensor.starts_with(own); };
      is_distinctive = other == i || (folded(stems[other]) != folded(stems[i]) &&
                                      std::ranges::none_of(assets[other].sensors, has_stem));
    }
    assets[i].name = is_distinctive ? stems[i] : fmt::format("group-{}", i + 1);
  }
}

Progress part_of(const Progress& progress, double from, double to) {
  return [=](double share) { progress(from + share * (to - from)); };
}

}  // namespace

Proposal propose_assets(HistoryReader& history, const FitRequest& request, std::size_t most_tags,
                        const Progress& progress) {
  Proposal proposal;
  const std::vector<std::size_t>& tags = request.tags;
  int passes = 0;
  const SamplePass pass = [&](const auto& take) {
    const auto choose = [&](const Sample& sample) {
      if (request.times.contains(sample.time)) take(sample.time, sample.values);
    };
    const double from = 0.4 * passes++;
    proposal.read_notes = read_samples(
        history,
        {{select_tags(history, tags), tags.size(), alignment_for(history, request.sampling), choose}},
        part_of(progress, from, from + 0.4));
  };
  const Grouping grouping =
      group_tags(tags.size(), pass, {most_tags, request.sampling.period.value_or(history.period()), cores()});
  for (const auto& [members, closeness] : grouping.groups) {
    ProposedAsset& asset = proposal.assets.emplace_back(ProposedAsset{.closeness = closeness});
    for (const std::size_t member : members) asset.sensors.push_back(history.tags()[tags[member]]);
  }
  name_assets(proposal.assets);
  for (const auto& [member, why] : grouping.ungrouped)
    proposal.ungrouped.emplace_back(history.tags()[tags[member]], why);
  return proposal;
}

std::vector<std::string> fit_assets(HistoryReader& history, const FitRequest& common,
                                    const std::vector<ProposedAsset>& assets,
                                    const std::function<void(std::size_t, Model)>& take,
                                    const Progress& progress) {
  std::vector<FitRequest> requests;
  for (const ProposedAsset& asset : assets) {
    FitRequest& request = requests.emplace_back(FitRequest{common.options, common.sampling, common.times});
    request.settings = common.settings;
    for (const std::string& sensor : asset.sensors)
      request.tags.push_back(require_tag(history, sensor, asset.name));
    for (const Sensor& entry : common.tag_sheet) {
      const auto is_ours = [&](const std::string& name) {
        return std::ranges::count(request.tags, history.find_tag(name)) > 0;
      };
      if (is_ours(entry.name) || std::ranges::any_of(entry.aliases, is_ours))
        request.tag_sheet.push_back(entry);
    }
  }
  const std::shared_future<std::string> hash = std::async(std::launch::async, [&] { return history.hash(); });
  std::vector<std::string> failures(assets.size());
  const auto progress_at = [&](std::size_t done) {
    return static_cast<double>(done) / static_cast<double>(assets.size());
  };
  for (std::size_t first = 0, end = 0; first < assets.size(); first = end) {
    std::deque<FitJob> jobs;
    std::vector<SampleConsumer> consumers;
    for (std::size_t sensors = 0; end < assets.size() && sensors < kSensorsPerPass;
         sensors += consumers.back().width)
      consumers.push_back(jobs.emplace_back(history, std::move(requests[end++])).take_consumer());
    const auto read_notes =
        read_samples(history, std::move(consumers), part_of(progress, progress_at(first), progress_at(end)));
    for_each_index(jobs.size(), cores(), [&](std::size_t i) {
      std::optional<Model> model;
      try {
        model = jobs[i].finish(read_notes, hash).model;
      } catch (const Error& error) {
        failures[first + i] = error.what();
      }
      if (model) take(first + i, std::move(*model));
    });
  }
  return failures;
}

}  // namespace eigenwatch
