#include "ingest/history/table_parser.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/text.h"
#include "ingest/history/headings.h"
#include "io/timestamp_cache.h"

namespace eigenwatch {
namespace {

using namespace std::chrono_literals;

// A spreadsheet serial is a rounded fraction of a day, so a time within that rounding of a whole second is
// snapped to it.
std::optional<Time> serial_time(std::string_view text, char decimal) {
  constexpr double kSerialOf1970 = 25569;
  const std::optional<double> days = parse_value(text, decimal);
  if (!days || !(*days > 0 && *days < 120000)) return std::nullopt;
  const double seconds = (*days - kSerialOf1970) * 86400;
  const std::size_t decimals = text.size() - std::min(text.find_first_of(".,") + 1, text.size());
  const double rounding = std::max(86400 * std::pow(10.0, -static_cast<double>(decimals)), 1e-3);
  const bool whole = std::abs(seconds - std::round(seconds)) < rounding;
  return Time(std::chrono::milliseconds(std::llround(whole ? 1000 * std::round(seconds) : 1000 * seconds)));
}

class TableParser {
 public:
  TableParser(const Layout& layout, DateOrder order, Depth depth, const HistoryOptions& options)
      : layout_(layout),
        order_(order),
        depth_(depth),
        asset_(options.asset),
        keeps_assets_apart_(options.keeps_assets_apart && layout.is_long) {
    for (std::size_t c = 0; c < layout.columns.size(); ++c) {
      const ColumnRole use = layout.columns[c].use;
      slots_.push_back(sensors_);
      if (use == ColumnRole::kSensor) ++sensors_;
      if (use == ColumnRole::kTime) time_column_ = c;
      if (use == ColumnRole::kClock || use == ColumnRole::kHalfDay) stamp_is_whole_ = false;
      if (use != ColumnRole::kIgnored && use != ColumnRole::kSensor && use != ColumnRole::kValue &&
          use != ColumnRole::kQuality)
        key_fields_ = c + 1;
      if (use != ColumnRole::kIgnored) needed_fields_ = c + 1;
    }
    runs_.resize(layout.columns.size() + 1);
    for (std::size_t c = layout.columns.size(); depth == Depth::kValues && c-- > 0;) {
      const Column& column = layout.columns[c];
      if ((column.use == ColumnRole::kSensor || column.use == ColumnRole::kValue) && !column.starts_with_text)
        runs_[c] = runs_[c + 1] + 1;
    }
    if (layout.time_form == TimeForm::kNone) key_fields_ = 1;
    if (layout.is_long) sensors_ = 1;
    parsed_.content.resize(sensors_);
  }

  ParsedChunk parse(std::string_view text) {
    chunk_end_ = text.end();
    Dialect dialect = layout_.dialect;
    dialect.quoting = text.find('"') != std::string_view::npos;
    const auto rows = static_cast<std::size_t>(text.size() / (take_first_length(text, dialect) + 1) * 9 / 8);
    parsed_.batch.entries.reserve(rows);
    if (depth_ == Depth::kValues) parsed_.batch.values.reserve(std::min(rows * sensors_, text.size()));
    while (!text.empty()) {
      const std::string_view line = take_line(text, dialect);
      const bool ended = text.data() != line.end();
      if (!line.empty() && line != layout_.header) parse_line(line, ended);
      parsed_.lines += 1 + (dialect.quoting ? std::ranges::count(line, dialect.newline) : 0);
    }
    return std::move(parsed_);
  }

 private:
  static std::size_t take_first_length(std::string_view text, const Dialect& dialect) {
    return std::max<std::size_t>(take_line(text, dialect).size(), 16);
  }

  double reading(Fields& fields, std::size_t slot) {
    double value = 0;
    if (fields.next_number(layout_.decimal, value)) return value;
    const std::string_view text = fields.next();
    if (const std::optional<double> parsed = parse_value(text, layout_.decimal)) return *parsed;
    if (text.empty()) return kNoValue;
    pending_words_.push_back(text);
    // A known word for "no reading" shows that the column is a sensor's.
    parsed_.content[slot] =
        std::max(parsed_.content[slot], is_missing_marker(text) ? Content::kReadings : Content::kWords);
    return kNoValue;
  }

  // Returns how many fields the line has, as far as it was read.
  std::size_t read_fields(Fields& fields, std::span<double> values) {
    const std::size_t limit = depth_ == Depth::kTimes ? key_fields_ : layout_.columns.size();
    std::size_t c = 0;
    for (; c < limit && !fields.done(); ++c) {
      if (runs_[c] > 0) {
        c += fields.next_numbers(layout_.decimal,
                                 values.subspan(slots_[c], std::min(runs_[c], values.size() - slots_[c])),
                                 chunk_end_);
        if (c == limit || fields.done()) break;
      }
      const Column& column = layout_.columns[c];
      if ((column.use == ColumnRole::kSensor || column.use == ColumnRole::kValue) &&
          depth_ == Depth::kValues) {
        values[slots_[c]] = reading(fields, slots_[c]);
        if (column.starts_with_text && !is_missing(values[slots_[c]]))
          parsed_.content[slots_[c]] = Content::kReadings;
        continue;
      }
      if (column.use == ColumnRole::kTime && stamp_is_whole_ &&
          minute_.recall(fields.peek(stamp_length_), time_)) {
        is_recalled_ = true;
        fields.skip(stamp_length_);
        continue;
      }
      const std::string_view text = fields.next();
      if (column.use == ColumnRole::kTime) time_text_ = text;
      if (column.use == ColumnRole::kClock) clock_text_ = text;
      if (column.use == ColumnRole::kHalfDay) half_text_ = text;
      if (column.use == ColumnRole::kAsset) asset_text_ = text;
      if (column.use == ColumnRole::kTag) add_to_tag(text);
      if (column.use == ColumnRole::kQuality) check_quality(column, text);
    }
    return c;
  }

  void add_to_tag(std::string_view part) {
    if (part.empty()) return;
    if (!tag_.empty()) tag_ += '.';
    const bool plain = part.front() != '\'' && part.find('"') == std::string_view::npos;
    plain ? tag_.append(part) : tag_.append(field_text(part));
  }

  void check_quality(const Column& column, std::string_view text) {
    if (is_good_quality(text, {column.standard})) return;
    if (column.standard == QualityStandard::kZeroIsGood && text == "192") {
      parsed_.issue(ParseIssue::kFatal, fmt::format("{} is 192 (good) here, so its earlier zeros meant bad "
                                                    "readings; remove those rows from the file",
                                                    column.name));
    }
    bad_quality_.push_back(&column);
  }

  std::optional<Time> read_time(bool& local) {
    local = layout_.time_form != TimeForm::kCount && layout_.time_form != TimeForm::kNone && !layout_.offset;
    std::optional<Time> time;
    if (layout_.time_form == TimeForm::kNone) return Time();
    if (layout_.time_form == TimeForm::kSerial) return serial_time(time_text_, layout_.decimal);
    if (layout_.time_form == TimeForm::kCount) {
      joined_ = time_text_;
      std::ranges::replace(joined_, layout_.decimal, '.');
      return parse_count(joined_, layout_.time_unit);
    }
    std::string_view text = time_text_;
    if (layout_.time_form == TimeForm::kCompact) {
      text = joined_ = expand_compact(text);
    } else if (!clock_text_.empty() || !half_text_.empty()) {
      text = trim(joined_ = fmt::format("{} {} {}", time_text_, clock_text_, half_text_));
    }
    if (minute_.recall(text, time_)) {
      local = minute_is_local_;
      return time_;
    }
    const std::optional<ParsedTimestamp> stamp = parse_stamp(text);
    if (stamp && stamp->has_date == layout_.dated) time = stamp->resolve(order_);
    if (time && stamp->offset) local = false;
    if (time && layout_.offset && !stamp->offset) *time -= *layout_.offset;
    if (time) {
      minute_.remember(text, *time);
      minute_is_local_ = local;
      stamp_length_ = text.size();
    }
    return time;
  }

  // Classifies a line that gave no usable row: a comment, a repeated header, a remark or an error.
  void reject(std::string_view line, std::string cause) {
    const std::vector<std::string> cells = split_fields(line, layout_.dialect.delimiter);
    const auto is_number = [&](const std::string& cell) {
      return parse_value(cell, layout_.decimal).has_value();
    };
    if (trim(line).starts_with('#') || std::ranges::all_of(cells, &std::string::empty)) return;
    if (std::ranges::any_of(cells, is_number)) {
      parsed_.issue(ParseIssue::kBad, std::move(cause));
    } else if (cells == split_fields(layout_.header, layout_.dialect.delimiter)) {
      return;
    } else if (2 * cells.size() > needed_fields_ && std::ranges::any_of(cells, is_time_name)) {
      parsed_.issue(ParseIssue::kFatal,
                    "a second header, with other columns; save each table as a file of its own");
    } else {
      parsed_.issue(ParseIssue::kRemark, excerpt(line));
    }
  }

  // Whether a line is not a row of readings. Without times, only its text can show that.
  [[nodiscard]] bool is_stray(std::string_view line) const {
    const std::string_view first =
        Fields(line, layout_.dialect.delimiter).done() ? "" : Fields(line, layout_.dialect.delimiter).next();
    if (!first.empty() && parse_value(first, layout_.decimal)) return false;
    if (is_one_of(first, {"total", "totals", "sum", "average", "mean"}) ||
        (first.starts_with('#') && !first.ends_with('!') && first != "#N/A")) {
      return true;
    }
    const std::vector<std::string> cells = split_fields(line, layout_.dialect.delimiter);
    const auto is_reading = [&](const std::string& cell) {
      return !cell.empty() && (parse_value(cell, layout_.decimal) || is_missing_marker(cell));
    };
    return std::ranges::none_of(cells, is_reading);
  }

  // Returns why the line has the wrong number of fields, if it has.
  std::optional<std::string> check_width(Fields& fields, std::size_t count, bool ended) {
    for (std::size_t c = count; !fields.done(); ++c) {
      if (!fields.next().empty())
        return fmt::format("column {}: more fields than the {} in the rows above", c + 1,
                           layout_.columns.size());
    }
    if (count >= needed_fields_) return std::nullopt;
    std::string cause = fmt::format("column {}: the line has only {} instead of {}", count + 1,
                                    count_of(count, "field"), needed_fields_);
    // Between spaces a missing field could be any of them, and a last line may have been cut mid-number.
    if (layout_.dialect.delimiter == ' ' || !ended || layout_.is_long) return cause;
    parsed_.issue(ParseIssue::kShort, std::move(cause));
    return std::nullopt;
  }

  void parse_line(std::string_view line, bool ended) {
    if (layout_.time_form == TimeForm::kNone && is_stray(line))
      return reject(line, "column 1: " + excerpt(line) + " is not a row of readings");
    for (std::string_view* text : {&time_text_, &clock_text_, &half_text_, &asset_text_}) *text = {};
    tag_.clear();
    bad_quality_.clear();
    pending_words_.clear();
    Batch& batch = parsed_.batch;
    const std::span<double> values = batch.add({}, 0, 0, depth_ == Depth::kValues ? sensors_ : 0);
    Fields fields(line, layout_.dialect.delimiter);
    const std::size_t count = read_fields(fields, values);
    bool local = minute_is_local_;
    std::optional<std::string> cause;
    if (!std::exchange(is_recalled_, false)) {
      const std::optional<Time> time = read_time(local);
      time_ = time.value_or(Time());
      if (!time)
        cause = fmt::format("column {}: {} is not a time like the ones above it", time_column_ + 1,
                            excerpt(time_text_));
    }
    if (!cause && layout_.is_long && tag_.empty()) cause = "the line has no tag name";
    if (!cause && depth_ == Depth::kValues && (!fields.done() || count < needed_fields_))
      cause = check_width(fields, count, ended);
    // WinCC marks its own starts and stops with names such as $RT_OFF$.
    if (cause || (tag_.starts_with('$') && tag_.ends_with('$'))) {
      batch.drop_last();
      return cause ? reject(line, *cause) : parsed_.issue(ParseIssue::kRemark, excerpt(tag_));
    }
    if (!asset_text_.empty() && !keeps_assets_apart_ && !parsed_.is_wanted(asset_text_, asset_))
      return batch.drop_last();
    Batch::Entry& entry = batch.entries.back();
    entry.time = time_;
    entry.source = local ? 1 : 0;
    if (layout_.is_long) entry.first = parsed_.tag_number(keeps_assets_apart_ ? asset_text_ : "", tag_);
    if (depth_ == Depth::kTimes) return;
    if (count < needed_fields_) std::ranges::replace_if(values, is_absent, kNoValue);
    for (const std::string_view word : pending_words_) parsed_.count_missing(excerpt(word));
    for (const Column* quality : bad_quality_) {
      std::ranges::fill(quality->qualifies ? values.subspan(slots_[*quality->qualifies], 1) : values,
                        kNoValue);
      parsed_.count_missing("a bad " + (quality->name.empty() ? "quality" : quality->name));
    }
  }

  const Layout& layout_;
  DateOrder order_;
  Depth depth_;
  const std::optional<std::string>& asset_;
  bool keeps_assets_apart_;
  std::vector<std::size_t> slots_;  // for each column, where its reading goes
  std::vector<std::size_t> runs_;   // for each column, how many consecutive numeric columns start there
  std::size_t sensors_ = 0;
  std::size_t time_column_ = 0;
  std::size_t key_fields_ = 0;     // those up to the last that gives the time or the tag
  std::size_t needed_fields_ = 0;  // those up to the last that is used
  ParsedChunk parsed_;
  const char* chunk_end_ = nullptr;
  MinuteCache minute_;
  bool minute_is_local_ = false;
  bool stamp_is_whole_ = true;    // the whole timestamp is in one field
  std::size_t stamp_length_ = 0;  // of the timestamp in `minute_`

  // The state of the line being parsed.
  Time time_;
  bool is_recalled_ = false;
  std::string_view time_text_;
  std::string_view clock_text_;
  std::string_view half_text_;
  std::string_view asset_text_;
  std::string joined_;
  std::string tag_;
  std::vector<const Column*> bad_quality_;
  std::vector<std::string_view> pending_words_;
};

}  // namespace

MissingCodes::MissingCodes(const std::vector<std::string>& codes) {
  // A code that is not a number is treated as missing anyway.
  for (const std::string& code : codes) {
    if (const std::optional<double> number = parse_value(code)) numbers_.push_back(*number);
  }
}

void MissingCodes::remove(ParsedChunk& parsed) const {
  for (const double code : numbers_) {
    const auto count = std::ranges::count(parsed.batch.values, code);
    std::ranges::replace(parsed.batch.values, code, kNoValue);
    if (count > 0) parsed.missing[fmt::format("the code {}", code)] += count;
  }
}

ParsedChunk parse_table(std::string_view text, const Layout& layout, DateOrder order, Depth depth,
                        const HistoryOptions& options) {
  return TableParser(layout, order, depth, options).parse(text);
}

}  // namespace eigenwatch
