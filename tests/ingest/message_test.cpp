#include <fmt/format.h>
#include <gmock/gmock.h>

#include "core/text.h"
#include "ingest/decode/json_decoder.h"
#include "ingest/route/router.h"
#include "io/timestamp.h"

namespace eigenwatch::test {
namespace {

class Messages : public testing::Test {
 protected:
  Messages() {
    RoutedReadings routed;
    router_.expect(0, {"TI-101", "PI-102"}, false, routed);
    router_.expect(1, {"SI-1", "PI-102"}, false, routed);
  }

  // The routed message as "asset time slot=value…", or the reasons for its rejection.
  std::string route(std::string_view payload, std::string_view topic = "") {
    RoutedReadings routed;
    router_.route(decoder_.decode(payload, topic),
                  {.topic = topic, .received = *parse_time("2026-03-01T08:00:00Z")}, routed);
    std::vector<std::string> parts;
    for (const Batch::Entry& entry : routed.batch.entries) {
      parts.push_back(fmt::format("{} {}", entry.source, format_time(entry.time).substr(11)));
      const Readings readings = routed.batch.readings(entry);
      for (std::size_t i = 0; i < readings.values.size(); ++i) {
        if (!is_absent(readings.values[i]))
          parts.push_back(fmt::format("{}={}", readings.first + i, readings.values[i]));
      }
    }
    for (std::size_t reason = 0; reason < routed.rejected.size(); ++reason)
      parts.insert(parts.end(), routed.rejected[reason], std::string(kNames<Rejection>[reason]));
    return fmt::format("{}", fmt::join(parts, " "));
  }

 private:
  JsonDecoder decoder_;
  Router router_{{{"pump-1", {{"opc.T1", "TI-101"}}, "Line1.Pump."}, {"fan"}}};
};

TEST_F(Messages, EveryShapeGivesTheSameReading) {
  for (
      const auto& [topic, payload] : std::vector<std::pair<std::string_view, std::string_view>>{
          {"", R"({"asset":"pump-1","time":"2026-03-01T08:00:00Z","values":{"TI-101":71.3,"other":1}})"},
          {"", R"([{"values":{"ti-101":"71.3"},"time":"2026-03-01T09:00:00+01:00","asset":"pump-1"}])"},
          {"", R"({"name":"pump-1","fields":{"TI-101":71.3},"tags":{},"timestamp":1772352000})"},
          {"",
           R"({"metrics":[{"name":"opc","fields":{"T1":71.3,"Quality":"OK"},"timestamp":1772352000000000000}]})"},
          {"",
           R"({"timestamp":1,"values":[{"id":"Line1.Pump.TI-101","v":71.3,"q":true,"t":1772352000000}]})"},
          {"", R"({"TI-101":71.3})"},
          {"", R"({"ts":1772352000000,"values":{"TI-101":71.3}})"},
          {"", R"({"asset":"pump-1","tag":"TI-101","value":71.3,"quality":192})"},
          {"plant/pump-1/TI-101", "71.3"},
          {"plant/pump-1/TI-101", R"({"value":71.3,"quality":"Good"})"},
          {"pump-1", R"({"TI-101":{"v":71.3}})"},
      }) {
    EXPECT_EQ(route(payload, topic), "0 08:00:00Z 0=71.3") << payload;
  }
}

TEST_F(Messages, ABadValueOrQualityCostsOneReading) {
  for (const std::string_view value :
       {"null", "NaN", "-Infinity", R"("Bad")", "[1]", R"({"value":5,"quality":"Bad"})"}) {
    EXPECT_EQ(route(fmt::format(R"({{"asset":"pump-1","values":{{"TI-101":{},"PI-102":true}}}})", value)),
              "0 08:00:00Z 0=nan 1=1")
        << value;
  }
  EXPECT_EQ(route(R"({"asset":"pump-1","values":{"TI-101":1,"PI-102":2},"quality":{"PI-102":0}})"),
            "0 08:00:00Z 0=1 1=nan");
  EXPECT_EQ(route(R"({"values":[{"id":"Line1.Pump.TI-101","v":"71.3","q":false}]})"), "0 08:00:00Z 0=nan");
}

TEST_F(Messages, BadOnesAreRejectedByReason) {
  EXPECT_EQ(route("{not json"), "invalid_json");
  EXPECT_EQ(route("{\"asset\":\"\xff\"}"), "invalid_json");
  EXPECT_EQ(route(std::string(33, '[') + "1" + std::string(33, ']')), "too_deep");
  EXPECT_EQ(route(R"({"TI-101":1,"x":)" + std::string(31, '[') + "1" + std::string(31, ']') + "}"),
            "0 08:00:00Z 0=1");
  EXPECT_EQ(route(std::string((1 << 20) + 1, ' ')), "too_large");
  EXPECT_EQ(route("7"), "bad_shape");
  EXPECT_EQ(route(R"({"asset":"pump-1","values":7})"), "bad_shape");
  EXPECT_EQ(route(R"({"asset":"pump-1","time":"soon","values":{"TI-101":1}})"), "bad_time");
  EXPECT_EQ(route(R"({"asset":"pump-1","time":1e300,"values":{"TI-101":1}})"), "bad_time");
  EXPECT_EQ(route(R"({"asset":"pump-9","values":{"TI-101":1}})"), "unknown_asset");
  EXPECT_EQ(route(R"([{"asset":"fan","values":{"x":1}},{"asset":"fan","values":{"SI-1":1}}])"),
            "1 08:00:00Z 0=1 unknown_sensors");
}

TEST_F(Messages, ATagIsNeverGuessedOntoTheWrongAsset) {
  EXPECT_EQ(route(R"({"PI-102":1})"), "unknown_sensors");
  EXPECT_EQ(route(R"({"Line2.Pump.TI-101":1})"), "unknown_sensors");
  EXPECT_EQ(route("1", "plant/pump-10/TI-101"), "unknown_sensors");
  EXPECT_EQ(route(R"({"Line1.Pump.PI-102":1,"fan.PI-102":2})"), "0 08:00:00Z 1=1 1 08:00:00Z 1=2");
}

TEST_F(Messages, ASequenceNumberMarksRepeatsButNotARestart) {
  const auto numbered = [&](int seq, int time) {
    return route(fmt::format(R"({{"asset":"fan","seq":{},"time":{},"values":{{"SI-1":1}}}})", seq, time));
  };
  EXPECT_EQ(numbered(7, 10), "1 00:00:10Z 0=1");
  EXPECT_EQ(numbered(7, 10), "repeated");
  EXPECT_EQ(numbered(8, 10), "1 00:00:10Z 0=1");
  EXPECT_EQ(numbered(0, 11), "1 00:00:11Z 0=1");
}

}  // namespace
}  // namespace eigenwatch::test
