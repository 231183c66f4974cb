#include <fmt/core.h>
#include <gtest/gtest.h>

#include <cstdlib>

#include "core/random.h"
#include "ingest/history/csv.h"
#include "io/timestamp.h"
#include "io/timestamp_cache.h"

// The fast paths for numbers and times must give exactly the same results as the general parsers.
namespace eigenwatch::test {
namespace {

std::size_t below(Random& random, std::size_t limit) {
  return static_cast<std::size_t>(random.uniform(0, static_cast<double>(limit)));
}

std::string random_digits(Random& random, std::size_t least, std::size_t most) {
  std::string digits(least + below(random, most - least + 1), '0');
  for (char& digit : digits) digit = static_cast<char>('0' + below(random, 10));
  return digits;
}

TEST(Shortcuts, ARunOfNumbersReadsAsStrtodDoes) {
  Random random(1);
  for (int trial = 0; trial < 5000; ++trial) {
    std::string line;
    std::vector<double> expected(1 + below(random, 8));
    for (double& value : expected) {
      std::string number = (below(random, 2) == 0 ? "-" : "") + random_digits(random, 1, 9);
      if (below(random, 5) > 0) number += "." + random_digits(random, 0, 10);
      if (below(random, 10) == 0) number += "e-" + random_digits(random, 1, 2);
      value = std::strtod(number.c_str(), nullptr);
      line += (line.empty() ? "" : ",") + number;
    }
    const std::string text = line + "\n" + random_digits(random, 0, 200);
    std::vector<double> values(expected.size());
    Fields fields(std::string_view(text).substr(0, line.size()), ',');
    ASSERT_EQ(fields.next_numbers('.', values, text.data() + text.size()), values.size()) << line;
    ASSERT_EQ(values, expected) << line;
    ASSERT_TRUE(fields.done()) << line;
  }
}

TEST(Shortcuts, ARunOfNumbersStopsAtTheFirstFieldThatIsNone) {
  constexpr std::string_view kCharacters = "0123456789012345678901234567890123456789..,,,,,,,-e x";
  Random random(3);
  for (int trial = 0; trial < 20000; ++trial) {
    std::string line(1 + below(random, 150), ' ');
    for (char& character : line) character = kCharacters[below(random, trial % 2 == 0 ? 49 : 53)];
    const std::string text = line + "\n" + random_digits(random, 70, 70);
    Fields all_at_once(std::string_view(text).substr(0, line.size()), ',');
    Fields one_by_one = all_at_once;
    std::vector<double> expected;
    for (double value = 0; !one_by_one.done() && one_by_one.next_number('.', value);)
      expected.push_back(value);
    std::vector<double> values(line.size());
    values.resize(all_at_once.next_numbers('.', values, text.data() + text.size()));
    ASSERT_EQ(values, expected) << line;
    ASSERT_EQ(all_at_once.done(), one_by_one.done()) << line;
  }
}

TEST(Shortcuts, ARecalledTimeIsWhatTheStampSays) {
  Random random(2);
  int recalled = 0;
  for (const char* day : {"2026-03-01T08", "01/03/2026 8", "1-Mar-26 11"}) {
    for (const char* closing : {"", "Z", "+05:30", " PM", " UTC"}) {
      MinuteCache cache;
      for (int trial = 0; trial < 300; ++trial) {
        const std::string fraction = below(random, 2) == 0 ? "" : "." + random_digits(random, 1, 12);
        const std::string text =
            fmt::format("{}:0{}:{:02}{}{}", day, trial / 50, below(random, 64), fraction, closing);
        const std::optional<ParsedTimestamp> stamp = parse_stamp(text);
        const std::optional<Time> time = stamp ? stamp->resolve(DateOrder::kDmy) : std::nullopt;
        if (Time quick; cache.recall(text, quick)) {
          ASSERT_EQ(quick, time) << text;
          ++recalled;
        } else if (time) {
          cache.remember(text, *time);
        }
      }
    }
  }
  EXPECT_GT(recalled, 2000);
}

}  // namespace
}  // namespace eigenwatch::test
