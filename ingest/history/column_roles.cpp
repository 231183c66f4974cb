#include "ingest/history/column_roles.h"

#include <algorithm>
#include <cmath>
#include <set>

#include "core/error.h"
#include "core/text.h"
#include "ingest/history/column_profile.h"
#include "ingest/history/headings.h"
#include "io/user_text.h"

namespace eigenwatch {
namespace {

using namespace std::chrono_literals;

class ColumnRoleAssigner {
 public:
  ColumnRoleAssigner(Head head, const std::string& file_name, const HistoryOptions& options, Layout& layout)
      : head_(std::move(head)),
        file_name_(file_name),
        options_(options),
        layout_(layout),
        columns_(layout.columns) {
    for (std::size_t c = 0; c < std::max(head_.width, head_.header.size()); ++c)
      profiles_.emplace_back(head_, c, layout.decimal);
  }

  void run() {
    take_names();
    find_time();
    drop_fillers();
    layout_.is_long = find_long_form();
    if (!layout_.is_long) finish_wide();
    for (std::size_t c = 0; c < columns_.size(); ++c) {
      if (columns_[c].use != ColumnRole::kQuality) continue;
      columns_[c].standard = quality_standard_of(c);
      refuse_unknown_codes(c);
    }
  }

 private:
  [[nodiscard]] bool is_free(std::size_t c) const { return columns_[c].use == ColumnRole::kSensor; }

  template <typename Test>
  [[nodiscard]] std::vector<std::size_t> free_where(Test test) const {
    std::vector<std::size_t> found;
    for (std::size_t c = 0; c < columns_.size(); ++c) {
      if (is_free(c) && test(c)) found.push_back(c);
    }
    return found;
  }

  [[nodiscard]] bool is_clock_after_date(std::size_t c) const {
    if (c + 1 >= profiles_.size() || !profiles_[c].mostly(profiles_[c].dates) ||
        profiles_[c].mostly(profiles_[c].clocks))
      return false;
    const ColumnProfile& next = profiles_[c + 1];
    return next.mostly(next.dotted) || (next.mostly(next.clocks) && !next.mostly(next.dates));
  }

  void take_names() {
    std::vector<std::string>& names = head_.header;
    if (!names.empty() && names[0].starts_with('#') && names[0] != "#") names[0] = trim(names[0].substr(1));
    if (head_.dialect.delimiter == ' ' && !names.empty()) {
      if (names[0] == "#" && names.size() >= head_.width) names.erase(names.begin());
      // One heading over a date and a time with a space between, or none over R's row names.
      if (names.size() + 1 == head_.width) names.insert(names.begin() + (is_clock_after_date(0) ? 1 : 0), "");
      if (names.size() != head_.width) names.clear();
      profiles_.erase(profiles_.begin() + static_cast<std::ptrdiff_t>(head_.width), profiles_.end());
    }
    columns_.resize(profiles_.size(), {.use = ColumnRole::kSensor});
    for (std::size_t c = 0; c < names.size(); ++c) {
      columns_[c].name = names[c];
      std::ranges::replace_if(columns_[c].name, is_blank, ' ');
    }
    if (!names.empty() && names.size() < head_.width && profiles_[head_.width - 1].filled > 0) {
      throw Error("{}: the header has {}, but the rows have {}{}", file_name_, count_of(names.size(), "name"),
                  count_of(head_.width, "field"),
                  head_.dialect.delimiter == ','
                      ? "; decimal commas need quotes, or semicolons between the fields"
                      : "");
    }
  }

  void use_counted_time(std::size_t c) {
    const ColumnProfile& profile = profiles_[c];
    const double first = profile.numbers.front();
    const std::vector<std::string> words = words_of(columns_[c].name);
    const auto says = [&](std::initializer_list<std::string_view> choices) {
      return std::ranges::any_of(words, [&](const std::string& word) { return is_one_of(word, choices); });
    };
    const auto within = [&](double scale) {
      return first >= 1980'01'01 * scale && first < 2100'00'00 * scale;
    };
    columns_[c].use = ColumnRole::kTime;
    layout_.time_form = TimeForm::kCount;
    layout_.time_unit = epoch_unit(first);
    const auto is_calendar = [](double digits) {
      const std::optional<ParsedTimestamp> stamp = parse_stamp(expand_compact(fmt::format("{:.0f}", digits)));
      return stamp && stamp->resolve(DateOrder::kYmd);
    };
    if (profile.is_whole() && std::ranges::any_of(std::array{1.0, 1e2, 1e4, 1e6}, within) &&
        std::ranges::all_of(profile.numbers, is_calendar)) {
      layout_.time_form = TimeForm::kCompact;
    } else if (first < 1e11 && says({"ms", "millis"})) {
      layout_.time_unit = 1ms;
    } else if (first < 1e8 && says({"min", "minutes", "h", "hr", "hours"})) {
      layout_.time_unit = says({"min", "minutes"}) ? 1min : 1h;
    } else if (first > 25569 && first < 73000 && !says({"s", "sec", "seconds", "elapsed"}) &&
               (!profile.is_whole() || says({"date", "datetime", "datum"}))) {
      layout_.time_form = TimeForm::kSerial;
    }
  }

  void use_time(std::size_t c) {
    if (!profiles_[c].mostly(profiles_[c].dates) && !profiles_[c].mostly(profiles_[c].clocks)) {
      if (profiles_[c].numbers.empty()) {
        throw Error(
            "{}: column {} ({}) should contain times, but {} cannot be read as one; name the time column "
            "with --time-column, or give --time-column none",
            file_name_, c + 1, columns_[c].name,
            excerpt(profiles_[c].words.empty() ? "" : *profiles_[c].words.begin()));
      }
      return use_counted_time(c);
    }
    columns_[c].use = ColumnRole::kTime;
    layout_.time_form = TimeForm::kStamp;
    layout_.dated = profiles_[c].mostly(profiles_[c].dates);
    layout_.order_known = profiles_[c].unordered == 0;
    if (is_clock_after_date(c)) {
      columns_[c + 1].use = ColumnRole::kClock;
    } else if (!profiles_[c].mostly(profiles_[c].clocks)) {
      const auto clocks = free_where(
          [&](std::size_t o) { return profiles_[o].mostly(profiles_[o].clocks) && profiles_[o].dates == 0; });
      if (!clocks.empty()) columns_[clocks.front()].use = ColumnRole::kClock;
    }
    const auto is_half = [](const std::string& word) { return is_one_of(word, {"am", "pm"}); };
    const auto halves = free_where([&](std::size_t o) {
      return profiles_[o].is_text() && std::ranges::all_of(profiles_[o].words, is_half);
    });
    if (!halves.empty()) columns_[halves.front()].use = ColumnRole::kHalfDay;
    const std::string& name = columns_[c].name;
    if (const std::size_t at = std::min(name.find("GMT"), name.find("UTC")); at != std::string::npos) {
      layout_.offset = parse_offset(name.substr(at, name.find_first_of(")]", at) - at));
    }
  }

  // Rejects a file in which each tag has its own time column, side by side.
  void refuse_other_times(std::size_t time) const {
    for (const std::size_t c :
         free_where([&](std::size_t o) { return profiles_[o].mostly(profiles_[o].dates); })) {
      const bool after_values = c > time + 1 && c + 1 < columns_.size() &&
                                !profiles_[c + 1].numbers.empty() && !profiles_[c - 1].numbers.empty();
      const auto differs = [&](const auto& row) { return c < row.size() && row[c] != row[time]; };
      if (after_values && std::ranges::any_of(head_.rows, differs)) {
        throw Error(
            "{}: columns {} and {} hold different times; export each tag to a file of its own, or choose one "
            "with --time-column",
            file_name_, time + 1, c + 1);
      }
    }
  }

  void find_time() {
    if (options_.time_column) {
      if (*options_.time_column == "none") return;
      const auto named = free_where(
          [&](std::size_t c) { return folded(columns_[c].name) == folded(*options_.time_column); });
      if (named.empty())
        throw Error("{} has no column {} for --time-column", file_name_, excerpt(*options_.time_column));
      return use_time(named.front());
    }
    auto found = free_where([&](std::size_t c) {
      return profiles_[c].mostly(profiles_[c].dates) && !is_named(columns_[c].name, {"start", "stop"});
    });
    std::stable_partition(found.begin(), found.end(), [&](std::size_t c) {
      return profiles_[c].mostly(profiles_[c].clocks) || is_clock_after_date(c);
    });
    if (!found.empty()) {
      use_time(found.front());
      return refuse_other_times(found.front());
    }
    found = free_where([&](std::size_t c) {
      const ColumnProfile& profile = profiles_[c];
      if (profile.mostly(profile.clocks) || (is_time_name(columns_[c].name) && profile.filled > 0))
        return true;
      if (!profile.is_monotonic()) return false;
      const double seconds = profile.numbers.front() * to_seconds(epoch_unit(profile.numbers.front()));
      const bool recent =
          seconds > 9.5e8 && seconds < 4e9 && std::abs(profile.numbers.back() - profile.numbers.front()) >= 1;
      return is_named(columns_[c].name, {"t", "ts"}) || (c == 0 && columns_[c].name.empty() && recent);
    });
    if (!found.empty()) use_time(found.front());
  }

  void drop_fillers() {
    for (const std::size_t c : free_where([](std::size_t) { return true; })) {
      const ColumnProfile& profile = profiles_[c];
      const std::string& name = columns_[c].name;
      const bool index_name = is_named(
          name, {"", "index", "idx", "record", "row", "no", "nr", "id", "unnamed0", "sample", "scan", "seq"});
      const bool index = !head_.header.empty() && index_name && profile.is_whole() && profile.is_monotonic();
      if (index || is_named(name, {"millitm"}) || profile.mostly(profile.dates) ||
          profile.mostly(profile.clocks)) {
        columns_[c].use = ColumnRole::kIgnored;
        layout_.ignored.push_back(name.empty() ? fmt::format("column {}", c + 1) : name);
      } else if (name.empty() && profile.filled == 0 && (!head_.header.empty() || c + 1 == columns_.size())) {
        columns_[c].use = ColumnRole::kIgnored;
      }
    }
  }

  [[nodiscard]] bool has_quality_values(std::size_t c) const {
    const ColumnProfile& profile = profiles_[c];
    return profile.mostly(profile.quality_words) ||
           (profile.is_whole() && profile.mostly(std::ranges::count(profile.numbers, 192)));
  }

  [[nodiscard]] bool looks_like_quality(std::size_t c) const {
    return is_quality_name(columns_[c].name) || (columns_[c].name.empty() && has_quality_values(c));
  }

  // In a wide table a steam quality or a pump's status is a sensor, so the values must agree with the name.
  [[nodiscard]] bool is_wide_quality(std::size_t c) const {
    const std::vector<std::string> words = words_of(columns_[c].name);
    const std::string last = words.empty() ? "" : words.back();
    const bool named = is_quality_name(last) || is_quality_name(columns_[c].name);
    const bool nameless = last.empty() || (c > 0 && columns_[c].name == columns_[c - 1].name);
    if (has_quality_values(c))
      return named || nameless || std::ranges::any_of(profiles_[c].words, is_quality_word);
    const std::vector<double>& codes = profiles_[c].numbers;
    const auto is_flag = [](double code) {
      return code == 0 || code == 1 || code == 192 || code >= (1 << 30);
    };
    return named && !is_one_of(last, {"status", "q", "flag"}) && !codes.empty() &&
           std::ranges::all_of(codes, is_flag);
  }

  // Whether a text column beside one column of numbers contains tag names, rather than a state or a remark.
  [[nodiscard]] bool looks_like_tags(std::size_t c, std::size_t value) const {
    const std::string& name = columns_[c].name;
    if (is_named(name, {"unit", "units", "comment", "remark", "description", "state", "mode"}) ||
        profiles_[c].quality_words > 0)
      return false;
    const std::size_t time = std::ranges::find(columns_, ColumnRole::kTime, &Column::use) - columns_.begin();
    std::set<std::string> times;
    for (const auto& row : head_.rows) {
      if (std::min(row.size(), columns_.size()) > time + 1 && columns_[time + 1].use == ColumnRole::kClock) {
        times.insert(row[time] + row[time + 1]);
      } else if (row.size() > time) {
        times.insert(row[time]);
      }
    }
    const bool one_series = profiles_[c].words.size() == 1 && c < value;
    return name.empty() || is_value_name(columns_[value].name) || one_series ||
           3 * times.size() <= 2 * head_.rows.size();
  }

  bool find_long_form() {
    if (layout_.time_form == TimeForm::kNone) return false;
    auto values = free_where([&](std::size_t c) { return is_value_name(columns_[c].name); });
    auto tags = free_where([&](std::size_t c) { return is_tag_name(columns_[c].name); });
    const auto texts =
        free_where([&](std::size_t c) { return profiles_[c].is_text() && !looks_like_quality(c); });
    if (values.empty()) {
      values = free_where([&](std::size_t c) {
        return !profiles_[c].is_text() && !looks_like_quality(c) && !is_tag_name(columns_[c].name);
      });
      if (values.size() != 1) return false;
    }
    std::erase(tags, values.front());
    if (tags.empty() && !texts.empty() && looks_like_tags(texts.front(), values.front()))
      tags = {texts.front()};
    if (tags.empty()) return false;

    // An InfluxDB series is named by all its text columns. In other files only columns such as "device" are
    // part of the tag.
    const bool influx = columns_[values.front()].name == "_value";
    for (const std::size_t c : free_where([](std::size_t) { return true; })) {
      const std::string& name = columns_[c].name;
      const bool owner = influx ? !is_named(name, {"", "result", "table"})
                                : is_owner_name(name) || is_named(name, {"sensorid"});
      columns_[c].use = c == values.front()          ? ColumnRole::kValue
                        : looks_like_quality(c)      ? ColumnRole::kQuality
                        : c == tags.front() || owner ? ColumnRole::kTag
                                                     : ColumnRole::kIgnored;
    }
    return true;
  }

  // The column that a quality column describes: the one it is named after or, if there are several quality
  // columns, the one before it.
  [[nodiscard]] std::optional<std::size_t> subject_of(std::size_t c, std::size_t qualities) const {
    const std::string& name = columns_[c].name;
    if (const std::size_t cut = name.find_last_of(" ._:-/("); cut != std::string::npos) {
      const std::string_view stem = trim(std::string_view(name).substr(0, cut));
      const auto named = free_where([&](std::size_t o) {
        const std::string_view other = columns_[o].name;
        return other == stem ||
               (other.starts_with(stem) && other.size() > cut && is_value_name(other.substr(cut)));
      });
      if (named.size() == 1) return named.front();
    }
    return (qualities > 1 || !is_quality_name(name)) && c > 0 && is_free(c - 1) ? std::optional(c - 1)
                                                                                : std::nullopt;
  }

  void finish_wide() {
    const auto qualities = free_where([&](std::size_t c) { return is_wide_quality(c); });
    for (const std::size_t c : qualities) columns_[c].use = ColumnRole::kQuality;
    for (const std::size_t c : qualities) columns_[c].qualifies = subject_of(c, qualities.size());
    const auto owners =
        free_where([&](std::size_t c) { return profiles_[c].is_text() && is_owner_name(columns_[c].name); });
    if (!owners.empty()) columns_[owners.front()].use = ColumnRole::kAsset;
    name_sensors();
  }

  // Rejects a quality column with no known code. It would drop every reading, when more likely its coding is
  // unknown.
  void refuse_unknown_codes(std::size_t c) const {
    const auto is_known = [&](const std::vector<std::string>& row) {
      return c >= row.size() || is_good_quality(row[c], {columns_[c].standard}) || is_quality_word(row[c]) ||
             parse_value(row[c]) == 0;
    };
    if (std::ranges::any_of(head_.rows, is_known)) return;
    throw Error(
        "{}: column {} ({}) looks like a quality column, but {} is not a known quality code; rename the "
        "column so that it is not read as a quality",
        file_name_, c + 1, columns_[c].name, excerpt(head_.rows.front()[c]));
  }

  void name_sensors() {
    const auto sensors = free_where([](std::size_t) { return true; });
    if (sensors.empty()) throw Error("{} has times, but no column of readings", file_name_);
    std::set<std::string> taken;
    for (const std::size_t c : sensors) {
      std::string& name = columns_[c].name;
      if (sensors.size() == 1 && (name.empty() || is_value_name(name))) {
        Path stem = Path(file_name_).filename();
        if (is_one_of(stem.extension().string(), {".gz", ".zst", ".xz", ".bz2"})) stem = stem.stem();
        name = stem.stem().string();
      }
      if (name.empty()) name = fmt::format("column{}", c + 1);
      const std::string plain = name;
      for (int copy = 2; !taken.insert(name).second; ++copy) name = fmt::format("{} ({})", plain, copy);
      columns_[c].starts_with_text =
          profiles_[c].numbers.empty() && (profiles_[c].is_text() || profiles_[c].filled == 0);
    }
  }

  [[nodiscard]] QualityStandard quality_standard_of(std::size_t c) const {
    const std::vector<std::string> words = words_of(columns_[c].name);
    const std::string name = words.empty() ? "" : words.back();
    if (is_one_of(name, {"questionable"})) return QualityStandard::kZeroIsGood;
    if (is_one_of(name, {"validity", "valid", "good", "isgood"})) return QualityStandard::kUnknown;
    const std::vector<double>& codes = profiles_[c].numbers;
    const bool one_is_good = is_one_of(name, {"quality", "qual", "q"}) && std::ranges::count(codes, 1) > 0;
    const bool opc_classic =
        std::ranges::any_of(codes, [](double code) { return code > 1 && is_good_quality(code); });
    return !opc_classic && !one_is_good && 2 * std::ranges::count(codes, 0) > std::ssize(codes)
               ? QualityStandard::kZeroIsGood
               : QualityStandard::kUnknown;
  }

  Head head_;
  const std::string& file_name_;
  const HistoryOptions& options_;
  Layout& layout_;
  std::vector<Column>& columns_;
  std::vector<ColumnProfile> profiles_;
};

}  // namespace

void assign_column_roles(Head head, const std::string& file_name, const HistoryOptions& options,
                         Layout& layout) {
  ColumnRoleAssigner(std::move(head), file_name, options, layout).run();
}

}  // namespace eigenwatch
