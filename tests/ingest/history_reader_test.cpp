#include <fmt/format.h>
#include <gmock/gmock.h>

#include "ingest/history/external_sorter.h"
#include "replay/convert.h"
#include "tests/support/plant_data.h"
#include "tests/support/workspace.h"

namespace eigenwatch::test {
namespace {

using namespace std::string_literals;
using testing::HasSubstr;

class HistoryFiles : public testing::Test {
 protected:
  // The files as `convert` prints them, or the error that it gives.
  std::string convert_files(const std::vector<Path>& paths, const HistoryOptions& options = {},
                            const Sampling& sampling = {}) {
    try {
      HistoryReader history(paths, options);
      OutputFile output("converted.csv");
      read_notes_ = fmt::format("{}", fmt::join(convert(history, sampling, output, {}), "\n"));
      output.commit();
      return read_file("converted.csv");
    } catch (const Error& error) {
      return error.what();
    }
  }

  std::string read(std::string_view content, const HistoryOptions& options = {}) {
    write("log.csv", content);
    return convert_files({"log.csv"}, options);
  }

  [[nodiscard]] const std::string& read_notes() const { return read_notes_; }

 private:
  Workspace workspace_;
  std::string read_notes_;
};

constexpr std::string_view kTwoRows =
    "time,a,b\n2026-03-25T13:00:00Z,1.5,-2\n2026-03-25T13:00:01Z,1234.5,4\n";

TEST_F(HistoryFiles, EveryLayoutGivesTheSameTable) {
  for (const std::string_view form : {
           "time,a,b\r\n2026-03-25 13:00:00,1.5,-2\r\n2026-03-25 13:00:01,1234.5,4",
           "time,a,b\r2026-03-25 13:00:00,1.5,-2\r2026-03-25 13:00:01,1234.5,4\r",
           "\xef\xbb\xbf\"time\",\"a\",\"b\"\n\"2026-03-25 13:00:00\",\"1.5\",\"-2\"\n\"2026-03-25 "
           "13:00:01\",\"1,234.5\",\"+4\"\n",
           "Date;Time;a;b;;\n25.03.2026;13.00.00;1,5;-2;;\n;;;;;\n25.03.2026;13.00.01;1.234,5;4;;\n;;;;;\n",
           "time\t a \tb\n2026-03-25T14:00:00+01:00\t 1.5\t\u22122\n2026-03-25T13:00:01Z\t1.2345e3\t4\n",
           "time a b\n2026-03-25 13:00:00   1.5  -2\n2026-03-25 13:00:01   1234.5  4\n",
           "sep=,\nPump 1 export\nCreated,2026-04-01\n\n# a remark\ntime,a,b\n,°C,bar\n2026-03-25 "
           "13:00:00,1.5,-2\n# more\n"
           "2026-03-25 13:00:01,1234.5,4\nTotal,1236,2\n",
           ",Unit 1,Unit 1\ntime,a,b\n2026-03-25 13:00:00,1.5,-2\ntime,a,b\n2026-03-25 13:00:01,1234.5,4\n",
           ",time,a,b\n0,2026-03-25 13:00:00,1.5,-2\n1,2026-03-25 13:00:01,1234.5,4\n",
           "a,b,remark,time\n1.5,-2,\"two\nlines, and a comma\",2026-03-25 13:00:00\n1234.5,4,6\" "
           "pipe,2026-03-25 13:00:01\n",
           "time,a,b\n2026-03-25 13:00:01,1234.5,4\n2026-03-25 13:00:00,1.5,-2\n",
           "\"TOA5\",\"site\"\n\"TIMESTAMP\",\"RECORD\",\"a\",\"b\"\n\"TS\",\"RN\",\"m\",\"C\"\n\"\",\"\","
           "\"Smp\",\"Avg\"\n"
           "\"2026-03-25 13:00:00\",7,1.5,-2\n\"2026-03-25 13:00:01\",8,1234.5,4\n",
           "tag,time,value\na,2026-03-25 13:00:00,1.5\nb,2026-03-25 13:00:00,-2\na,2026-03-25 "
           "13:00:01,1234.5\nb,2026-03-25 13:00:01,4\n",
           "a;25/03/2026 13:00:01;1234,5;Good\na;25/03/2026 13:00:00;1,5;Good\nb;25/03/2026 "
           "13:00:01;4;Good\nb;25/03/2026 13:00:00;-2;Good\n",
           "{\"asset\":\"p\",\"time\":1774443600,\"values\":{\"a\":1.5,\"b\":-2}}\n\n{\"ts\":1774443601000,"
           "\"values\":{\"b\":4,\"a\":\"1234.5\"}}\n",
       }) {
    EXPECT_EQ(read(form), kTwoRows) << form;
  }
}

TEST_F(HistoryFiles, EveryFormOfTimeGivesTheSameInstant) {
  for (const std::string_view time :
       {"2026-03-25T13:05:00Z", "2026/03/25 13:05", "2026-03-25 08:05:00-0500", "2026-03-25 13:05:00 UTC",
        "25/03/2026 13:05:00", "3/25/2026 1:05:00 PM", "25-Mar-26 13:05:00",
        "\"Wed, March 25, 2026 1:05 p.m.\"", "20260325T130500", "20260325130500", "202603251305",
        "1774443900", "1774443900.000", "1774443900000", "1774443900000000", "1774443900000000000",
        "46106.545139"}) {
    EXPECT_EQ(read(fmt::format("time,a\n{},1\n", time)), "time,a\n2026-03-25T13:05:00Z,1\n") << time;
  }
  EXPECT_THAT(read("time,a\n2026-03-25 12:00:00.123456789 AM,1\n"), HasSubstr("T00:00:00.123456789Z"));
  EXPECT_THAT(read("\"Date Time, GMT-07:00\",a\n2026-03-25 06:05,1\n"), HasSubstr("T13:05:00Z"));
  EXPECT_THAT(read("Date,Time,AM/PM,a\n2026-03-25,01:05,PM,1\n"), HasSubstr("T13:05:00Z,1"));
  EXPECT_THAT(read("time,a\n23:59:59,1\n00:00:00,2\n"), HasSubstr("1970-01-02T00:00:00Z,2"));
}

TEST_F(HistoryFiles, ATableWithoutNamesOrTimesIsNumbered) {
  EXPECT_EQ(read("A title in a few words\n\n  1.0e0  2\n  3  4\n"),
            "time,column1,column2\n1970-01-01T00:00:00Z,1,2\n1970-01-01T00:00:01Z,3,4\n");
  EXPECT_THAT(read_notes(), HasSubstr("no times"));
}

TEST_F(HistoryFiles, TheWholeFileSettlesDayAndMonthOrElseItAsks) {
  std::string early = "time,a\n";
  for (int i = 0; i < 20000; ++i) early += "01/02/2026 10:00,1\n";
  EXPECT_THAT(read(early),
              HasSubstr("give --date-order dmy if they start on 2026-02-01, or mdy if on 2026-01-02"));
  EXPECT_THAT(read(early, {.date_order = DateOrder::kMdy}), testing::StartsWith("time,a\n2026-01-02"));
  EXPECT_THAT(read(early + "13/02/2026 10:00,1\n"), testing::StartsWith("time,a\n2026-02-01"));
  EXPECT_THAT(read(early + "01/13/2026 10:00,1\n"), testing::StartsWith("time,a\n2026-01-02"));
  EXPECT_THAT(read("time,a\n24/07/20 23:30,1\n24/07/21 00:00,2\n"), HasSubstr("2024-07-21T00:00:00Z,2"));
}

TEST_F(HistoryFiles, TheRepeatedHourOfSummerTimeKeepsItsOrder) {
  const HistoryOptions berlin{.timezone = "Europe/Berlin"};
  const auto expected = [](std::string_view day) {
    return fmt::format(
        "time,a\n{0}T00:00:00Z,1\n{0}T00:30:00Z,2\n{0}T01:00:00Z,3\n{0}T01:30:00Z,4\n{0}T02:00:00Z,5\n", day);
  };
  for (const std::string_view day : {"2026-10-25", "2043-10-25"}) {
    const std::string history =
        fmt::format("time,a\n{0} 02:00,1\n{0} 02:30,2\n{0} 02:00,3\n{0} 02:30,4\n{0} 03:00,5\n", day);
    EXPECT_EQ(read(history, berlin), expected(day));
    EXPECT_EQ(
        read(fmt::format("time,a\n{0} 03:00,5\n{0} 02:30,4\n{0} 02:00,3\n{0} 02:30,2\n{0} 02:00,1\n", day),
             berlin),
        expected(day));
    EXPECT_THAT(read(history), testing::ContainsRegex(",1\n.*,2\n.*,3\n.*,4\n.*,5\n"));
  }
  EXPECT_THAT(read("time,a\n2026-10-25 00:00,0\n2026-10-25 01:00,1\n2026-10-25 02:00,2\n2026-10-25 02:00,3\n",
                   berlin),
              HasSubstr("T00:00:00Z,2\n2026-10-25T01:00:00Z,3"));
  EXPECT_THAT(read("time,a\n2026-03-29 02:30,1\n", berlin), HasSubstr("skips for summer time"));
}

TEST_F(HistoryFiles, RowsWithOneCoarseTimestampAreSuccessiveSamples) {
  EXPECT_THAT(
      read("time,a\n2026-03-25 13:01,4\n2026-03-25 13:01,3\n2026-03-25 13:00,2\n2026-03-25 13:00,1\n"),
      testing::ContainsRegex(",1\n.*,2\n.*,3\n.*,4\n"));
}

TEST_F(HistoryFiles, WordsCodesAndBadQualitiesAreMissing) {
  EXPECT_EQ(
      read("time,a,b,c\n1,Bad,I/O Timeout,TRUE\n2,#VALUE!,NaN,off\n3,-9999,5,\n", {.missing = {"-9999"}}),
      "time,a,b,c\n1970-01-01T00:00:01Z,,,1\n1970-01-01T00:00:02Z,,,0\n1970-01-01T00:00:03Z,,5,\n");
  EXPECT_THAT(read_notes(), HasSubstr("\"I/O Timeout\" (1)"));
  for (const std::string_view form : {"time,tag,value,quality\n1,a,7,192\n2,a,8,0\n3,a,9,192\n",
                                      "time,tag,value,Validity\n1,a,7,1\n2,a,8,0\n3,a,9,1\n",
                                      "time,tag,value,StatusCode\n1,a,7,0\n2,a,8,2147483648\n3,a,9,0\n",
                                      "time,a,a Quality\n1,7,Good\n2,8,Uncertain\n3,9,Good\n"}) {
    EXPECT_EQ(read(form), "time,a\n1970-01-01T00:00:01Z,7\n1970-01-01T00:00:02Z,\n1970-01-01T00:00:03Z,9\n")
        << form;
  }
}

TEST_F(HistoryFiles, AQualityIsAboutItsOwnColumnAndASensorIsNoQuality) {
  for (const std::string_view form :
       {"time,a,Quality,b,Quality\n1,1,192,2,192\n2,3,0,4,192\n3,5,192,6,192\n",
        "time,a,Status,b,Status\n1,1,Good,2,Good\n2,3,Bad,4,Good\n3,5,Good,6,Good\n",
        "time,a,a,b,b\n,Value,Quality,Value,Quality\n1,1,192,2,192\n2,3,0,4,192\n3,5,192,6,192\n"}) {
    EXPECT_THAT(read(form), testing::AllOf(testing::StartsWith("time,a,b\n"), HasSubstr("02Z,,4\n"))) << form;
  }
  EXPECT_THAT(read("time,a,b,Quality\n1,1,2,Good\n2,3,4,Bad\n"), HasSubstr("02Z,,\n"));
  EXPECT_THAT(read("time,steam,steam quality,P1,P1 Status\n1,5,0.97,7,Stopped\n2,6,0.98,8,Running\n"),
              HasSubstr("01Z,5,0.97,7,0\n"));
  EXPECT_THAT(read("time,tag,value,quality\n1,a,7,3\n"), HasSubstr("\"3\" is not a known quality code"));
}

TEST_F(HistoryFiles, WordsBesideOneSensorAreNoTags) {
  EXPECT_THAT(read("time,operator,flow\n1,Ann,1.5\n2,Bob,0\n3,Ann,1.6\n"),
              testing::StartsWith("time,flow\n"));
  EXPECT_THAT(read("Zeit,Messstelle,Messwert\n1,A,1\n1,B,2\n2,A,3\n2,B,4\n"),
              testing::StartsWith("time,A,B\n"));
}

TEST_F(HistoryFiles, ATableOfSeveralAssetsNeedsAChoice) {
  const std::string_view table = "time,asset,a,b\n1,p,1,2\n1,q,3,4\n";
  EXPECT_THAT(read(table), HasSubstr("choose one with --asset"));
  EXPECT_EQ(read(table, {.asset = "q"}), "time,a,b\n1970-01-01T00:00:01Z,3,4\n");
}

TEST_F(HistoryFiles, InfluxSeriesAreNamedByAllTheirTags) {
  EXPECT_EQ(read("#group,false,false,false,false,true,true\n#default,_result,,,,,\n,result,table,_time,_"
                 "value,_field,room\n"
                 ",,0,2026-03-25T13:00:00Z,1,co,A\n,,1,2026-03-25T13:00:00Z,2,co,B\n"),
            "time,co.A,co.B\n2026-03-25T13:00:00Z,1,2\n");
}

TEST_F(HistoryFiles, SeveralFilesAreSuccessivePeriodsOrOneATag) {
  write("late.csv", "time, B ,A\n2026-03-25 13:00:01,4,1234.5\n");
  write("early.csv", "time,a,b\n2026-03-25 13:00:00,1.5,-2\n");
  write("both.csv", kTwoRows);
  EXPECT_EQ(convert_files({"early.csv", "late.csv"}), kTwoRows);
  EXPECT_EQ(convert_files({"both.csv", "late.csv", "early.csv"}), kTwoRows);
  EXPECT_THAT(read_notes(), HasSubstr("Dropped 4 readings duplicated in overlapping files"));
  write("a.csv", "Timestamp,Value\n2026-03-25 13:00:00,1.5\n2026-03-25 13:00:01,1234.5\n");
  write("b.csv", "2026-03-25 13:00:00;-2\n2026-03-25 13:00:01;4\n");
  EXPECT_EQ(convert_files({"a.csv", "b.csv"}), kTwoRows);
}

TEST_F(HistoryFiles, CompressedFilesAreReadAndDamagedOnesRefused) {
  const std::string table = to_csv(simulate(1, 2000));
  write("log.csv", table);
  for (const std::string packer : {"gzip", "zstd", "xz"}) {
    const std::string packed = execute({"/usr/bin/env", packer, "-c", "log.csv"}).out;
    write("packed", packed);
    EXPECT_TRUE(convert_files({"packed"}) == table) << packer;
    write("packed", packed.substr(0, packed.size() - 100));
    EXPECT_THAT(convert_files({"packed"}).substr(0, 100), HasSubstr("damaged or cut-off")) << packer;
  }
}

TEST_F(HistoryFiles, TextIsDecodedFromUtf16AndCodePages) {
  const std::string expected = "time,T °C\n1970-01-01T00:00:01Z,2\n";
  std::string utf16 = "\xff\xfe";
  for (const char byte :
       "time\tT \xb0"
       "C\r\n1\t2\r\n"s)
    utf16 += {byte, '\0'};
  EXPECT_EQ(read(utf16), expected);
  EXPECT_THAT(read(utf16.substr(2)), HasSubstr("--encoding utf-16le"));
  EXPECT_EQ(read("time,T \xb0"
                 "C\n1,2\n"),
            expected);
  EXPECT_THAT(read("time,\xd2\n1,2\n", {.encoding = "windows-1251"}), HasSubstr("time,Т\n"));
}

TEST_F(HistoryFiles, WhatCannotBeReadIsNamedWithItsPlace) {
  const std::string broken = std::string(kTwoRows) + "yesterday,1,2\n2026-03-25T13:00:03Z,1,2\n";
  EXPECT_THAT(read(broken), HasSubstr("log.csv, line 4, column 1: \"yesterday\" is not a time"));
  EXPECT_THAT(read(broken, {.skip_bad_lines = true}), HasSubstr("13:00:03Z,1,2"));
  EXPECT_THAT(read_notes(), HasSubstr("Skipped 1 line that could not be read"));
  EXPECT_THAT(read(std::string(kTwoRows) + "2026-03-25T13:00:02Z,1,2,5\n2026-03-25T13:00:03Z,1,2\n"),
              HasSubstr("line 4, column 4: more fields"));
  EXPECT_THAT(read(std::string(kTwoRows) + "time,b,a\n2026-03-25T13:00:03Z,1,2\n"),
              HasSubstr("line 4: a second header"));
  EXPECT_THAT(read("time,a,b\n2026-03-25 13:00,1,5,2,5\n"), HasSubstr("decimal commas need quotes"));
  EXPECT_THAT(read("time\ta\n1\t1,234\n"), HasSubstr("give --decimal"));
  EXPECT_THAT(read("time,a,time,b\n2026-03-25 13:00,1,2026-03-25 13:07,2\n"),
              HasSubstr("hold different times"));
  EXPECT_THAT(read(""), HasSubstr("is empty"));
  EXPECT_THAT(read("time,a,b\n"), HasSubstr("no rows of readings"));
  EXPECT_THAT(read("PK\x03\x04"), HasSubstr("save or unpack it as CSV"));
  EXPECT_THAT(read("time," + std::string(257, 'x') + "\n1,2\n"), HasSubstr("longer than 256 bytes"));
  EXPECT_THAT(read("time,a\n1,2\n" + std::string(17 << 20, '1')), HasSubstr("more than 16 MiB"));
  EXPECT_THAT(convert_files({"absent.csv"}), HasSubstr("cannot open absent.csv"));
}

TEST_F(HistoryFiles, ALastLineCutShortIsSkippedAndReported) {
  EXPECT_EQ(read(std::string(kTwoRows) + "2026-03-25T13:00:02Z,12"), kTwoRows);
  EXPECT_THAT(read_notes(), HasSubstr("cut short"));
}

TEST_F(HistoryFiles, NamesStayTextInASpreadsheetAndReadBackTheSame) {
  const std::string converted = read("time,=1+1,\"a,\"\"b\"\"\"\n1,2,3\n");
  EXPECT_THAT(converted, testing::StartsWith("time,'=1+1,\"a,\"\"b\"\"\"\n"));
  EXPECT_EQ(read(converted), converted);
}

TEST_F(HistoryFiles, JsonLinesOfSeveralAssetsNeedAChoice) {
  const std::string_view lines = R"({"asset":"p","time":1,"values":{"a":1}}
{"asset":"q","time":1,"values":{"a":2}})";
  EXPECT_THAT(read(lines), HasSubstr("p and q; choose one with --asset"));
  EXPECT_EQ(read(lines, {.asset = "q"}), "time,a\n1970-01-01T00:00:01Z,2\n");
}

TEST(Sorting, SpilledRunsMergeIntoTimeOrderAndKeepTies) {
  Random random(1);
  ExternalSorter sorter(4096);
  for (int rank = 0; rank < 5000; ++rank) {
    const std::vector<double> values(1 + rank % 3, rank);
    sorter.add({time_of(static_cast<Index>(random.uniform(0, 300))), 0, values}, 0, rank);
  }
  std::vector<std::pair<Time, double>> order;
  sorter.drain([&](const Readings& readings, std::uint32_t) {
    order.emplace_back(readings.time, readings.values.back());
    EXPECT_EQ(readings.values.size(), 1 + static_cast<int>(readings.values[0]) % 3);
  });
  EXPECT_EQ(order.size(), 5000);
  EXPECT_TRUE(std::ranges::is_sorted(order));
}

}  // namespace
}  // namespace eigenwatch::test
