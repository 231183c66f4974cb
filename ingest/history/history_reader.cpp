#include "ingest/history/history_reader.h"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "core/align/period.h"
#include "core/error.h"
#include "core/text.h"
#include "ingest/history/external_sorter.h"
#include "io/digest.h"

namespace eigenwatch {
namespace {

// Exports of successive periods often overlap: a tag's reading at one time counts from one file only.
class OverlapFilter {
 public:
  Readings filter(const Readings& from, std::uint32_t source, std::uint64_t& dropped) {
    last_.resize(std::max(last_.size(), from.first + from.values.size()), {Time::min(), 0});
    values_.assign(from.values.begin(), from.values.end());
    for (std::size_t i = 0; i < values_.size(); ++i) {
      auto& last = last_[from.first + i];
      if (is_absent(values_[i])) continue;
      if (last.first == from.time && last.second != source) {
        values_[i] = kAbsent;
        ++dropped;
      } else {
        last = {from.time, source};
      }
    }
    if (std::ranges::all_of(values_, is_absent)) values_.clear();
    return {from.time, from.first, values_};
  }

 private:
  std::vector<std::pair<Time, std::uint32_t>> last_;
  std::vector<double> values_;
};

void read_note_lines(const Omissions::Lines& lines, std::string_view sentence,
                     std::vector<std::string>& read_notes) {
  if (lines.count == 0) return;
  read_notes.push_back(fmt::format("{} ({}{}).",
                                   fmt::format(fmt::runtime(sentence), count_of(lines.count, "line")),
                                   lines.count > 1 ? "first: " : "", lines.first));
}

}  // namespace

HistoryReader::HistoryReader(const std::vector<Path>& paths, HistoryOptions options)
    : options_(std::move(options)) {
  for (const Path& path : paths) {
    sources_.emplace_back(path, options_);
    if (sources_.back().timed() != timed()) {
      throw Error("{} has times but {} has none, so the files cannot be put in time order",
                  timed() ? paths.front().string() : path.string(),
                  timed() ? path.string() : paths.front().string());
    }
  }
  scans_ = scan(sources_, options_, tags_);
  check_assets();
  std::vector<Duration> periods;
  std::uint64_t rows = 0;
  for (std::size_t i = 0; i < sources_.size(); ++i) {
    const FileScan& file = scans_.files[i];
    rows += file.rows;
    periods.insert(periods.end(), file.periods.begin(), file.periods.end());
    wide_ = wide_ && sources_[i].is_wide() &&
            static_cast<std::size_t>(std::ranges::count(sources_[i].table()->columns, ColumnRole::kSensor,
                                                        &Column::use)) == tags().size();
    if (file.rows == 0 && file.omissions.footer.count > 0) throw Error("{}", file.omissions.footer.first);
  }
  if (rows == 0) throw Error("{} has no readings", list_of(file_names()));
  if (timed() && !periods.empty()) period_ = period_of_asset(std::move(periods));
}

// If the files contain only one asset, it is used whatever --asset says. If they contain several, the user
// must choose.
void HistoryReader::check_assets() {
  std::vector<std::string> assets;
  for (const FileScan& file : scans_.files) {
    for (const std::string& asset : file.omissions.assets) {
      if (std::ranges::count(assets, asset) == 0) assets.push_back(asset);
    }
  }
  if (assets.empty() || std::ranges::count(assets, options_.asset) > 0) return;
  if (assets.size() > 1)
    throw Error("the history file contains the assets {}; choose one with --asset", list_of(assets));
  if (!options_.asset) return;
  for (HistoryFile& source : sources_) source.read_every_asset();
  scans_ = scan(sources_, options_, tags_);
}

std::optional<std::size_t> HistoryReader::find_tag(std::string_view name) const { return tags_.find(name); }

bool HistoryReader::has_other_column(std::string_view name) const {
  const auto is_named = [&](const Column& column) {
    return column.use != ColumnRole::kSensor && folded(column.name) == folded(name);
  };
  return std::ranges::any_of(sources_, [&](const HistoryFile& source) {
    return source.table() && std::ranges::any_of(source.table()->columns, is_named);
  });
}

std::vector<std::size_t> HistoryReader::sensor_tags() {
  std::vector<bool> is_sensor(tags().size(), !sources_.front().is_wide());
  for (const HistoryFile& source : sources_) {
    if (!source.is_wide()) {
      std::fill(is_sensor.begin(), is_sensor.end(), true);
      break;
    }
    std::optional<Omissions> full;
    std::size_t slot = 0;
    for (const Column& column : source.table()->columns) {
      if (column.use != ColumnRole::kSensor) continue;
      if (column.starts_with_text && !full)
        full = source.read(scans_.order, Depth::kValues, true, tags_, [](auto&&...) {});
      if (!column.starts_with_text || full->content[slot] != Content::kWords)
        is_sensor[*find_tag(column.name)] = true;
      ++slot;
    }
  }
  std::vector<std::size_t> sensors;
  left_out_.clear();
  for (std::size_t tag = 0; tag < is_sensor.size(); ++tag)
    is_sensor[tag] ? sensors.push_back(tag) : left_out_.push_back(tags()[tag]);
  if (sensors.empty())
    throw Error("{} has no column of readings, only {}", list_of(file_names()), list_of(left_out_));
  return sensors;
}

bool HistoryReader::is_in_order() const {
  for (std::size_t i = 0; i < sources_.size() && timed(); ++i) {
    const FileScan& file = scans_.files[i];
    // A recording of live messages keeps their order of arrival, late ones and all, and a table keeps
    // the order of its rows where the clock was set back an hour.
    const bool by_tag = file.series_back == 0 && file.steps_back > 0 && file.steps_back < tags().size();
    const bool recording = !sources_[i].table() && !file.newest_first() && !by_tag;
    if (!recording && file.steps_back != (options_.timezone ? 0 : file.hours_back)) return false;
    if (i == 0 || file.rows == 0) continue;
    const FileScan& before = scans_.files[i - 1];
    if (file.from <= (recording ? before.from + elapsed(before.from, before.to) / 2 : before.to))
      return false;
  }
  return true;
}

void HistoryReader::read(const Selection& selection, const std::function<void(const Readings&)>& sink,
                         const Progress& progress) {
  const bool in_order = is_in_order();
  ExternalSorter sorter;
  std::int64_t row = 0;
  for (std::uint32_t index = 0; index < sources_.size(); ++index) {
    FileScan& file = scans_.files[index];
    const auto take = [&](Batch& batch, const std::vector<std::size_t>& tag_of, double share) {
      Selection places;
      for (const std::size_t tag : tag_of) places.push_back(selection[tag]);
      ColumnMapper column_mapper(std::move(places));
      for (const Batch::Entry& entry : batch.entries) {
        Readings readings = batch.readings(entry);
        column_mapper.map_columns(readings);
        if (!timed()) readings.time = Time(std::chrono::seconds(row));
        ++row;
        if (readings.values.empty()) continue;
        in_order ? sink(readings) : sorter.add(readings, index, file.newest_first() ? -row : row);
      }
      if (progress) progress((index + share) / static_cast<double>(sources_.size()) * (in_order ? 1 : 0.5));
    };
    const std::int64_t before = row;
    file.omissions = sources_[index].read(scans_.order, Depth::kValues, options_.skip_bad_lines, tags_, take);
    file.rows = row - before;
  }
  OverlapFilter overlaps;
  std::int64_t done = 0;
  duplicates_ = 0;
  sorter.drain([&](const Readings& sorted, std::uint32_t source) {
    const Readings readings = sources_.size() > 1 ? overlaps.filter(sorted, source, duplicates_) : sorted;
    if (!readings.values.empty()) sink(readings);
    if (++done % 4096 == 0 && progress)
      progress(0.5 + 0.5 * static_cast<double>(done) / static_cast<double>(row));
  });
}

std::vector<std::string> HistoryReader::read_notes() const {
  std::uint64_t rows = 0;
  std::uint64_t hours_back = 0;
  Time from = Time::max();
  Time to = Time::min();
  std::vector<std::string> details;
  std::vector<std::string> ignored = left_out_;
  std::map<std::string, std::uint64_t> missing;
  for (std::size_t i = 0; i < sources_.size(); ++i) {
    const FileScan& file = scans_.files[i];
    rows += file.rows;
    hours_back += file.steps_back == file.hours_back ? file.hours_back : 0;
    from = std::min(from, file.from);
    to = std::max(to, file.to);
    read_note_lines(file.omissions.remarks, "Skipped {} without readings", details);
    read_note_lines(file.omissions.bad, "Skipped {} that could not be read", details);
    read_note_lines(file.omissions.footer, "Skipped {} at the end of the file, as a footer or cut short",
                    details);
    read_note_lines(file.omissions.short_rows,
                    "Treated the last readings as missing in {} with too few fields", details);
    for (const auto& [reason, count] : file.omissions.missing) missing[reason] += count;
    for (const std::string& name :
         sources_[i].table() ? sources_[i].table()->ignored : std::vector<std::string>()) {
      if (std::ranges::count(ignored, name) == 0) ignored.push_back(name);
    }
  }
  std::string times = "with no times, so rows are numbered";
  if (timed())
    times = format_range(from, to, true) +
            (period_ > Duration::zero() ? ", every " + format_duration(period_) : "");
  std::vector<std::string> result{fmt::format("Read {} of {}, {}.", count_of(rows, "row"),
                                              count_of(tags().size() - left_out_.size(), "sensor"), times)};
  if (!ignored.empty())
    result.push_back(fmt::format("Ignored the columns that are not sensors: {}.", list_of(ignored)));
  std::vector<std::string> reasons;
  for (const auto& [reason, count] : missing)
    reasons.push_back(fmt::format("{} ({})", reason, fmt::group_digits(count)));
  if (!reasons.empty()) result.push_back(fmt::format("Treated as missing readings: {}.", list_of(reasons)));
  if (!is_in_order()) result.emplace_back("Sorted the rows into time order.");
  if (duplicates_ > 0)
    result.push_back(
        fmt::format("Dropped {} duplicated in overlapping files.", count_of(duplicates_, "reading")));
  if (hours_back > 0 && !options_.timezone) {
    result.emplace_back(
        "The clock goes back an hour, as at the end of summer time. Give --timezone to get the correct "
        "times.");
  }
  result.insert(result.end(), details.begin(), details.end());
  return result;
}

std::vector<std::string> HistoryReader::file_names() const {
  std::vector<std::string> names;
  for (const HistoryFile& source : sources_) names.push_back(Path(source.text().name).filename().string());
  return names;
}

std::string HistoryReader::hash() const {
  if (sources_.size() == 1) return sha256(sources_.front().text().file);
  std::string hashes;
  for (const HistoryFile& source : sources_) hashes += sha256(source.text().file) + '\n';
  return sha256(hashes);
}

std::string HistoryReader::tag_list() const {
  std::string list = list_of(tags(), 20);
  std::ranges::replace(list, kAssetMark, '.');
  return list;
}

}  // namespace eigenwatch
