#include "ingest/history/file_scan.h"

#include <algorithm>
#include <tuple>

#include "core/align/period.h"
#include "core/error.h"
#include "core/text.h"

namespace eigenwatch {
namespace {

using namespace std::chrono_literals;

constexpr std::size_t kStepsKept = 255;

struct Series {
  std::optional<Time> last;
  Time day;  // its start
  std::vector<Duration> steps;
};

void note_step(Series& series, Time time, FileScan& result) {
  const bool other_day = time < series.day || elapsed(series.day, time) >= 24h;
  if (other_day) series.day = std::chrono::floor<std::chrono::days>(time);
  if (series.last) {
    const Duration step = elapsed(*series.last, time);
    result.series_forward += step > 0s ? 1 : 0;
    result.series_back += step < 0s ? 1 : 0;
    result.midnights += other_day && step > -12h && step < 12h ? 1 : 0;
    if (series.steps.size() < kStepsKept)
      series.steps.push_back(std::chrono::abs(std::max(step, -Duration::max())));
  }
  series.last = time;
}

FileScan scan_file(const HistoryFile& source, DateOrder order, bool tolerant, TagList& tags) {
  FileScan result;
  std::vector<Series> series;
  Series lines;
  Duration last_forward{};
  result.omissions =
      source.read(order, Depth::kTimes, tolerant, tags, [&](Batch& batch, const auto& tag_of, double) {
        series.resize(source.is_wide() ? 1 : tags.names().size());
        for (const Batch::Entry& entry : batch.entries) {
          const Duration step = elapsed(lines.last.value_or(entry.time), entry.time);
          lines.last = entry.time;
          if (step > 0s) last_forward = std::min<Duration>(step, 1h);
          result.steps_back += step < 0s ? 1 : 0;
          result.hours_back += entry.source == 1 && step < 0s && step >= -1h && step <= -1h + last_forward &&
                                       last_forward <= 30min
                                   ? 1
                                   : 0;
          note_step(series[source.is_wide() ? 0 : tag_of[entry.first]], entry.time, result);
          result.from = std::min(result.from, entry.time);
          result.to = std::max(result.to, entry.time);
          result.fingerprint = 31 * result.fingerprint + entry.time.time_since_epoch().count();
        }
        result.rows += batch.entries.size();
      });
  for (Series& one : series) {
    if (!one.steps.empty()) result.periods.push_back(period_of_series(std::move(one.steps)));
  }
  return result;
}

// How well an order reads the files; less is better. A wrong one meets dates that do not exist, goes back
// in time, or leaps a month at midnight.
struct DateOrderScore {
  std::uint64_t unreadable = 0;
  std::uint64_t disorder = 0;
  std::int64_t leaps = 0;
  std::uint64_t fingerprint = 0;

  [[nodiscard]] auto rank() const { return std::tie(unreadable, disorder, leaps); }
};

DateOrderScore date_order_score(const std::vector<FileScan>& files) {
  DateOrderScore score;
  for (const FileScan& file : files) {
    score.unreadable += file.omissions.bad.count + file.omissions.footer.count;
    score.disorder += std::min(file.series_back, file.series_forward);
    score.leaps -= static_cast<std::int64_t>(file.midnights);
    score.fingerprint += file.fingerprint;
  }
  return score;
}

DateOrder settle_order(const std::vector<HistoryFile>& sources) {
  const auto is_open = [](const HistoryFile& source) {
    return source.table() && !source.table()->order_known;
  };
  const auto example = std::ranges::find_if(sources, is_open);
  if (example == sources.end()) return DateOrder::kYmd;

  struct Trial {
    DateOrder order;
    DateOrderScore score;
    Time from;
  };
  std::vector<Trial> trials;
  std::optional<Error> failure;
  for (const DateOrder order : kDateOrders) {
    try {
      std::vector<FileScan> files;
      TagList tags;
      for (const HistoryFile& source : sources) {
        if (is_open(source)) files.push_back(scan_file(source, order, true, tags));
      }
      trials.push_back({order, date_order_score(files), files.front().from});
    } catch (const Error& error) {
      failure = error;  // may be due to this date order alone, as with a time that summer time skips
    }
  }
  if (trials.empty()) throw Error("{}", failure->what());
  std::ranges::stable_sort(trials, {}, [](const Trial& trial) { return trial.score.rank(); });
  const Trial& best = trials.front();
  for (const Trial& rival : trials) {
    if (rival.score.rank() != best.score.rank() || rival.score.fingerprint == best.score.fingerprint)
      continue;
    throw Error(
        "{}, line {}: the dates can be read more than one way; give --date-order {} if they start on {}, or "
        "{} if on {}",
        example->text().name, example->table()->data_line, name_of(best.order),
        format_time(best.from).substr(0, 10), name_of(rival.order), format_time(rival.from).substr(0, 10));
  }
  return best.order;
}

}  // namespace

FileScans scan(const std::vector<HistoryFile>& sources, const HistoryOptions& options, TagList& tags) {
  FileScans result{options.date_order ? *options.date_order : settle_order(sources)};
  for (const HistoryFile& source : sources)
    result.files.push_back(scan_file(source, result.order, options.skip_bad_lines, tags));
  return result;
}

}  // namespace eigenwatch
