#include "ingest/history/history_file.h"

#include <simdjson.h>

#include <algorithm>
#include <utility>

#include "core/error.h"
#include "core/size_limits.h"
#include "core/text.h"
#include "ingest/history/json_lines_parser.h"
#include "ingest/history/table_parser.h"
#include "ingest/history/time_zone.h"
#include "io/parallel.h"

namespace eigenwatch {
namespace {

// A few lines of totals may follow the data. More than this is data that cannot be read.
constexpr std::uint64_t kLongestFooter = 10;

bool is_json_lines(const TextFile& text) {
  const std::string start = text.read(text.begin, 4096);
  std::string_view rest = start;
  while (is_json_comment(trim(rest))) take_line(rest = trim(rest), {.quoting = false});
  const std::size_t brace = rest.find_first_not_of(" \t\r\n[");
  return brace != std::string::npos && rest[brace] == '{';
}

// Sorts unusable lines into remarks, a footer and errors, once it is known what follows them.
class IssueCollector {
 public:
  IssueCollector(const std::string& file_name, std::uint64_t first_line, bool tolerant, Omissions& omissions)
      : file_name_(file_name), line_(first_line), tolerant_(tolerant), omissions_(omissions) {}

  void take(const ParsedChunk& parsed) {
    std::size_t entries = 0;
    for (const ParseIssue& issue : parsed.issues) {
      if (issue.entries_before > std::exchange(entries, issue.entries_before)) no_footer();
      const bool has_column = issue.cause.starts_with("column ");
      const std::string place = fmt::format("{}, line {}{} {}", file_name_, line_ + issue.line,
                                            has_column ? "," : ":", issue.cause);
      if (issue.kind == ParseIssue::kFatal) throw Error("{}", place);
      Omissions::Lines& lines = issue.kind == ParseIssue::kRemark  ? omissions_.remarks
                                : issue.kind == ParseIssue::kShort ? omissions_.short_rows
                                                                   : omissions_.footer;
      if (lines.count++ == 0) lines.first = place;
      if (omissions_.footer.count > kLongestFooter) no_footer();
    }
    if (parsed.batch.entries.size() > entries) no_footer();
    line_ += parsed.lines;
  }

 private:
  void no_footer() {
    const Omissions::Lines lines = std::exchange(omissions_.footer, {});
    if (lines.count == 0) return;
    if (!tolerant_) throw Error("{}; correct the line, or give --skip-bad-lines", lines.first);
    if (omissions_.bad.count == 0) omissions_.bad.first = lines.first;
    omissions_.bad.count += lines.count;
  }

  const std::string& file_name_;
  std::uint64_t line_;
  bool tolerant_;
  Omissions& omissions_;
};

void merge(ParsedChunk& parsed, Omissions& omissions) {
  for (const auto& [reason, count] : parsed.missing) {
    omissions.missing[omissions.missing.size() < 32 || omissions.missing.contains(reason) ? reason
                                                                                          : "other text"] +=
        count;
  }
  omissions.content.resize(parsed.content.size());
  for (std::size_t i = 0; i < parsed.content.size(); ++i)
    omissions.content[i] = std::max(omissions.content[i], parsed.content[i]);
  for (std::string& asset : parsed.assets) {
    if (omissions.assets.size() < kMaxAssets && std::ranges::count(omissions.assets, asset) == 0)
      omissions.assets.push_back(std::move(asset));
  }
}

}  // namespace

std::size_t TagList::number(const std::string& name, const std::string& file_name) {
  if (const auto found = exact_.find(name); found != exact_.end()) return found->second;
  if (name.size() > kMaxNameBytes)
    throw Error("{}: the name {} is longer than {} bytes", file_name, excerpt(name), kMaxNameBytes);
  if (!simdjson::validate_utf8(name))
    throw Error("{}: the name {} is not UTF-8; give --encoding", file_name, excerpt(name));
  const auto [similar, is_new] = folded_.emplace(folded(name), names_.size());
  if (!is_new && similar->second < first_of_file_) return exact_[name] = similar->second;
  if (names_.size() == kMaxHistoryTags)
    throw Error("{} has more than {}", file_name, count_of(kMaxHistoryTags, "tag"));
  names_.push_back(name);
  return exact_[name] = names_.size() - 1;
}

std::optional<std::size_t> TagList::find(std::string_view name) const {
  if (const auto found = exact_.find(name); found != exact_.end()) return found->second;
  const auto similar = folded_.find(folded(name));
  return similar == folded_.end() ? std::nullopt : std::optional(similar->second);
}

HistoryFile::HistoryFile(const Path& path, const HistoryOptions& options)
    : options_(options), text_(path, options.encoding) {
  if (!is_json_lines(text_)) table_ = find_layout(text_, options);
}

Omissions HistoryFile::read(DateOrder order, Depth depth, bool tolerant, TagList& tags,
                            const Sink& sink) const {
  Omissions omissions;
  IssueCollector issues(text_.name, table_ ? table_->data_line : 1, tolerant, omissions);
  const MissingCodes codes(options_.missing);
  std::optional<TimeZone> zone;
  if (options_.timezone) zone.emplace(*options_.timezone);
  std::vector<LocalClock> clocks;  // one per tag of a long table, as each tag may repeat the times

  tags.start_file();
  std::vector<std::size_t> tag_of;
  for (const Column& column : table_ ? table_->columns : std::vector<Column>()) {
    if (column.use == ColumnRole::kSensor) tag_of.push_back(tags.number(column.name, text_.name));
  }
  const auto fix_time = [&](Batch::Entry& entry) {
    const std::size_t series = is_wide() ? 0 : tag_of[entry.first];
    if (series >= clocks.size()) clocks.resize(series + 1);
    if (!table_->dated) entry.time = clocks[series].with_day(entry.time);
    if (!zone || entry.source == 0) return;
    const std::optional<Time> utc = clocks[series].to_utc(entry.time, *zone);
    if (!utc) {
      throw Error(
          "{}: {} is a time that {} skips for summer time; if the logger's clock ignores summer time, give "
          "its fixed offset, like --timezone +01:00",
          text_.name, format_time(entry.time).substr(0, 19), *options_.timezone);
    }
    entry.time = *utc;
  };

  std::uint64_t offset = table_ ? table_->data_offset : text_.begin;
  ChunkReader reader(text_, offset, table_ ? table_->dialect : Dialect{.quoting = false});
  map_in_order([&] { return reader.next(); },
               [&](const std::string& chunk) {
                 ParsedChunk parsed = table_ ? parse_table(chunk, *table_, order, depth, options_)
                                             : parse_json_lines(chunk, options_);
                 codes.remove(parsed);
                 return std::pair(std::move(parsed), chunk.size());
               },
               [&](std::pair<ParsedChunk, std::size_t> result) {
                 ParsedChunk& parsed = result.first;
                 issues.take(parsed);
                 merge(parsed, omissions);
                 if (!is_wide()) tag_of.clear();
                 for (const std::string& tag : parsed.tags) tag_of.push_back(tags.number(tag, text_.name));
                 if (table_ && (zone || !table_->dated))
                   std::ranges::for_each(parsed.batch.entries, fix_time);
                 offset += result.second;
                 sink(parsed.batch, tag_of, static_cast<double>(offset) / static_cast<double>(text_.end));
               });
  return omissions;
}

}  // namespace eigenwatch
