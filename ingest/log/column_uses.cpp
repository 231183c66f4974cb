#include "ingest/log/column_uses.h"

#include <algorithm>
#include <cmath>
#include <set>

#include "core/error.h"
#include "core/text.h"
#include "io/user_text.h"

namespace eigenwatch {
namespace {

using namespace std::chrono_literals;

// A heading's lower-case words.
std::vector<std::string> words_of(std::string_view name) {
  std::vector<std::string> words(1);
  for (const char c : name) {
    if (is_letter(c) || is_digit(c) || static_cast<unsigned char>(c) > 127) {
      words.back() += to_lower(c);
    } else if (!words.back().empty()) {
      words.emplace_back();
    }
  }
  if (words.back().empty()) words.pop_back();
  return words;
}

bool is_named(std::string_view name, std::initializer_list<std::string_view> choices) {
  std::string joined;
  for (const std::string& word : words_of(name)) joined += word;
  return is_one_of(joined, choices);
}

bool is_value_name(std::string_view name) {
  return is_named(name, {"value", "val", "varvalue", "v", "reading", "wert", "valeur", "valor", "tagvalue",
                         "realvalue", "floatvalue"});
}

bool is_tag_name(std::string_view name) {
  return is_named(name, {"tag",    "tagname",   "name",     "varname", "sensor",   "sensorname", "sensorid",
                         "point",  "pointname", "item",     "field",   "variable", "signal",     "channel",
                         "metric", "tagid",     "tagindex", "valueid", "nodeid",   "tagpath"});
}

bool is_quality_name(std::string_view name) {
  return is_named(name, {"quality", "qual", "q", "validity", "valid", "good", "isgood", "status",
                         "statuscode", "qualitycode", "opcquality", "questionable", "flag", "qualität"});
}

// What one column's first cells are.
struct Profile {
  std::vector<double> numbers;
  std::set<std::string> words;
  std::size_t word_count = 0;
  std::size_t dates = 0;
  std::size_t clocks = 0;  // stamps with a time of day, with or without a date
  std::size_t dotted = 0;  // such as 18.00.00, which is a time of day after a date
  std::size_t unordered = 0;
  std::size_t filled = 0;

  Profile(const Head& head, std::size_t column, char decimal) {
    for (const auto& row : head.rows) {
      if (column >= row.size() || row[column].empty()) continue;
      const std::string& cell = row[column];
      ++filled;
      if (const std::optional<double> value = parse_value(cell, decimal)) {
        numbers.push_back(*value);
      } else if (const std::optional<Stamp> stamp = parse_stamp(cell)) {
        dates += stamp->has_date ? 1 : 0;
        unordered += stamp->has_date && !stamp->order ? 1 : 0;
        clocks += stamp->clock ? 1 : 0;
        dotted += cell.size() <= 8 && std::ranges::count(cell, '.') == 2 ? 1 : 0;
      } else if (!is_missing_marker(cell)) {
        words.insert(cell);
        ++word_count;
      }
    }
  }

  [[nodiscard]] bool mostly(std::size_t count) const { return 2 * count > filled; }
  [[nodiscard]] bool is_text() const { return mostly(word_count); }
  [[nodiscard]] bool is_monotonic() const {
    return !numbers.empty() &&
           (std::ranges::is_sorted(numbers) || std::ranges::is_sorted(numbers, std::greater())) &&
           (numbers.size() == 1 || numbers.front() != numbers.back());
  }
  [[nodiscard]] bool is_whole() const {
    return std::ranges::all_of(numbers, [](double value) { return value == std::floor(value); });
  }
};

class Assigner {
 public:
  Assigner(Head head, const std::string& file_name, const LogOptions& options, Layout& layout)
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
      if (columns_[c].use == Use::kQuality) columns_[c].zero = meaning_of_zero(c);
    }
  }

 private:
  [[nodiscard]] bool is_free(std::size_t c) const { return columns_[c].use == Use::kSensor; }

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
    const Profile& next = profiles_[c + 1];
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
    columns_.resize(profiles_.size(), {.use = Use::kSensor});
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
    const Profile& profile = profiles_[c];
    const double first = profile.numbers.front();
    const std::vector<std::string> words = words_of(columns_[c].name);
    const auto says = [&](std::initializer_list<std::string_view> choices) {
      return std::ranges::any_of(words, [&](const std::string& word) { return is_one_of(word, choices); });
    };
    const auto within = [&](double scale) {
      return first >= 1980'01'01 * scale && first < 2100'00'00 * scale;
    };
    columns_[c].use = Use::kTime;
    layout_.time_form = TimeForm::kCount;
    layout_.time_unit = epoch_unit(first);
    if (profile.is_whole() && (within(1) || within(1e6)) &&
        parse_stamp(fmt::format("{:.0f}T0000", first / (within(1) ? 1 : 1e6)))) {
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
            "{}: column {} ({}) should hold times, but {} is none that can be read; name another with "
            "--time-column, or none",
            file_name_, c + 1, columns_[c].name,
            excerpt(profiles_[c].words.empty() ? "" : *profiles_[c].words.begin()));
      }
      return use_counted_time(c);
    }
    columns_[c].use = Use::kTime;
    layout_.time_form = TimeForm::kStamp;
    layout_.dated = profiles_[c].mostly(profiles_[c].dates);
    layout_.order_known = profiles_[c].unordered == 0;
    if (is_clock_after_date(c)) {
      columns_[c + 1].use = Use::kClock;
    } else if (!profiles_[c].mostly(profiles_[c].clocks)) {
      const auto clocks = free_where(
          [&](std::size_t o) { return profiles_[o].mostly(profiles_[o].clocks) && profiles_[o].dates == 0; });
      if (!clocks.empty()) columns_[clocks.front()].use = Use::kClock;
    }
    const std::string& name = columns_[c].name;
    if (const std::size_t at = std::min(name.find("GMT"), name.find("UTC")); at != std::string::npos) {
      layout_.offset = parse_offset(name.substr(at, name.find_first_of(")]", at) - at));
    }
  }

  // Each tag with times of its own, side by side, is not one table.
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
      const Profile& profile = profiles_[c];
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
      const Profile& profile = profiles_[c];
      const std::string& name = columns_[c].name;
      const bool index_name = is_named(
          name, {"", "index", "idx", "record", "row", "no", "nr", "id", "unnamed0", "sample", "scan", "seq"});
      const bool index = !head_.header.empty() && index_name && profile.is_whole() && profile.is_monotonic();
      if (index || profile.mostly(profile.dates) || profile.mostly(profile.clocks)) {
        columns_[c].use = Use::kIgnored;
        layout_.ignored.push_back(name.empty() ? fmt::format("column {}", c + 1) : name);
      } else if (name.empty() && profile.filled == 0 && (!head_.header.empty() || c + 1 == columns_.size())) {
        columns_[c].use = Use::kIgnored;
      }
    }
  }

  [[nodiscard]] bool looks_like_quality(std::size_t c) const {
    const Profile& profile = profiles_[c];
    if (is_quality_name(columns_[c].name)) return true;
    if (!columns_[c].name.empty()) return false;
    return profile.is_text()
               ? std::ranges::any_of(profile.words,
                                     [](const std::string& word) { return is_good_quality(word); })
               : std::ranges::count(profile.numbers, 192) * 2 > std::ssize(profile.numbers);
  }

  // Words beside one column of numbers may be its tags, or a state, a unit or a remark on one sensor.
  [[nodiscard]] bool looks_like_tags(std::size_t c, std::size_t value) const {
    const std::string& name = columns_[c].name;
    const auto is_verdict = [](const std::string& word) { return is_good_quality(word); };
    if (is_named(name, {"unit", "units", "comment", "remark", "description", "state", "mode"}) ||
        std::ranges::any_of(profiles_[c].words, is_verdict)) {
      return false;
    }
    std::size_t turns = 0;
    for (std::size_t row = 1; row < head_.rows.size(); ++row) {
      turns += c < head_.rows[row].size() && c < head_.rows[row - 1].size() &&
                       head_.rows[row][c] != head_.rows[row - 1][c]
                   ? 1
                   : 0;
    }
    return name.empty() || is_value_name(columns_[value].name) || c < value || 2 * turns >= head_.rows.size();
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

    // An InfluxDB series is named by all its text columns; elsewhere only a few of them say whose tag it is.
    const bool influx = columns_[values.front()].name == "_value";
    for (const std::size_t c : free_where([](std::size_t) { return true; })) {
      const std::string& name = columns_[c].name;
      const bool owner = influx ? !is_named(name, {"", "result", "table"})
                                : is_named(name, {"asset", "device", "equipment", "machine", "host", "site",
                                                  "station", "sensorid"});
      columns_[c].use = c == values.front()          ? Use::kValue
                        : looks_like_quality(c)      ? Use::kQuality
                        : c == tags.front() || owner ? Use::kTag
                                                     : Use::kIgnored;
    }
    return true;
  }

  void finish_wide() {
    for (const std::size_t c : free_where([](std::size_t) { return true; })) {
      const std::string& name = columns_[c].name;
      const std::size_t cut = name.find_last_of(" ._:-/(");
      if (cut == std::string::npos || !is_quality_name(name.substr(cut + 1))) continue;
      const std::string_view stem = trim(std::string_view(name).substr(0, cut));
      const auto about = free_where([&](std::size_t o) {
        const std::string_view other = columns_[o].name;
        return o != c && other.starts_with(stem) &&
               (other == stem || (other.size() > cut && is_value_name(other.substr(cut))));
      });
      if (about.size() != 1) continue;
      columns_[c].use = Use::kQuality;
      columns_[c].qualifies = about.front();
    }
    // A column called "status" is a quality only beside one sensor. Among many it is a sensor too.
    const auto others = free_where([&](std::size_t c) { return !looks_like_quality(c); });
    for (const std::size_t c : free_where([&](std::size_t o) { return looks_like_quality(o); })) {
      const bool worded = profiles_[c].is_text() && is_named(columns_[c].name, {"quality"});
      if ((others.size() == 1 && !is_named(columns_[c].name, {"q"})) || worded)
        columns_[c].use = Use::kQuality;
    }
    name_sensors();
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
      columns_[c].wordy =
          profiles_[c].numbers.empty() && (profiles_[c].is_text() || profiles_[c].filled == 0);
    }
  }

  [[nodiscard]] Zero meaning_of_zero(std::size_t c) const {
    const std::vector<std::string> words = words_of(columns_[c].name);
    const std::string name = words.empty() ? "" : words.back();
    if (is_one_of(name, {"questionable"})) return Zero::kGood;
    if (is_one_of(name, {"validity", "valid", "good", "isgood"})) return Zero::kBad;
    const std::vector<double>& codes = profiles_[c].numbers;
    const bool one_is_good = is_one_of(name, {"quality", "qual", "q"}) && std::ranges::count(codes, 1) > 0;
    const bool opc_classic =
        std::ranges::any_of(codes, [](double code) { return code > 1 && is_good_quality(code); });
    return !opc_classic && !one_is_good && 2 * std::ranges::count(codes, 0) > std::ssize(codes) ? Zero::kGood
                                                                                                : Zero::kBad;
  }

  Head head_;
  const std::string& file_name_;
  const LogOptions& options_;
  Layout& layout_;
  std::vector<Column>& columns_;
  std::vector<Profile> profiles_;
};

}  // namespace

bool is_time_name(std::string_view name) {
  const std::vector<std::string> words = words_of(name);
  const auto is_time = [](const std::string& word) {
    return is_one_of(word, {"time", "timestamp", "date", "datetime", "epoch", "unixtime", "timestring",
                            "zeit", "zeitstempel", "datum", "fecha"});
  };
  const auto is_detail = [&](const std::string& word) {
    return is_time(word) ||
           is_one_of(word, {"stamp", "utc", "gmt", "local", "unix", "elapsed", "s", "sec", "seconds", "ms",
                            "millis", "us", "ns", "min", "minutes", "h", "hr", "hours", "nan"}) ||
           is_digit(word.front());
  };
  return std::ranges::any_of(words, is_time) && std::ranges::all_of(words, is_detail);
}

void assign_uses(Head head, const std::string& file_name, const LogOptions& options, Layout& layout) {
  Assigner(std::move(head), file_name, options, layout).run();
}

}  // namespace eigenwatch
