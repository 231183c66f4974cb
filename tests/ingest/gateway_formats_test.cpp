#include <fmt/format.h>
#include <gmock/gmock.h>
#include <sparkplug.pb.h>

#include "config/mapping_settings.h"
#include "core/text.h"
#include "ingest/decode/input_decoder.h"
#include "tests/support/simulated_daemon.h"

namespace eigenwatch::test {
namespace {

using testing::HasSubstr;

Mapping mapping_from(const std::string& input) {
  const Json json = Json::parse(input);
  ConfigSection section(json, "input");
  return parse_mapping(section);
}

// As "asset@time tag=value…", and then the rejections.
std::string text_of_message(const Message& message) {
  std::vector<std::string> parts;
  for (const ReadingGroup& group : message.groups) {
    parts.push_back(
        fmt::format("{}@{}", group.asset, group.time ? format_time(*group.time).substr(11, 8) : ""));
    for (const auto& [tag, value] : message.readings_of(group))
      parts.push_back(fmt::format("{}={}", tag, value));
  }
  for (const Rejection reason : message.rejections) parts.emplace_back(name_of(reason));
  return fmt::format("{}", fmt::join(parts, " "));
}

std::string decoded(std::string_view payload, const std::string& input = "{}", std::string_view topic = "") {
  const SimulatedClock clock;
  InputDecoder decoder(mapping_from(input), clock);
  return text_of_message(decoder.decode(payload, topic));
}

TEST(GatewayFormats, CommonShapesNeedNoSettings) {
  for (
      const char* payload : {
          R"({"Messages":[{"DataSetWriterId":1,"Timestamp":"2026-03-01T08:00:00Z","Payload":{"a":{"Value":1.5,
               "SourceTimestamp":"2020-01-01T00:00:00Z"},"b":{"StatusCode":{"Code":2150694912}}}}]})",
          R"({"a":{"Value":{"Type":11,"Body":1.5},"SourceTimestamp":"2026-03-01T08:00:00Z"},
               "b":{"Value":2,"StatusCode":1073741824,"SourceTimestamp":"2026-03-01T08:00:00Z"}})",
          R"([{"DisplayName":"a","Value":{"Value":1.5,"SourceTimestamp":"2026-03-01T08:00:00Z"}},
               {"DisplayName":"b","Value":{"Value":null,"SourceTimestamp":"2026-03-01T08:00:00Z"}}])",
          R"({"vals":[{"id":"a","val":1.5,"ts":1772352000,"qc":3},{"id":"b","val":2,"ts":1772352000,"qc":1}]})",
          R"({"node":"n","timestamp":1772352000000,"values":{"a":1.5},"errors":{"b":3002}})",
          R"({"timestamp":1772352000000,"tags":[{"name":"a","value":1.5},{"name":"b","error":3002}]})",
          R"({"time":1772352000,"fCnt":7,"object":{"a":1.5,"b":null}})",
          R"({"received_at":"2026-03-01T08:00:00Z","uplink_message":{"decoded_payload":{"a":1.5,"b":"x"}}})",
          R"({"timestamp_ms":1772352000000,"a":{"value":1.5,"statusCode":0},"b":1e999})",
      }) {
    EXPECT_EQ(decoded(payload), "@08:00:00 a=1.5 b=nan") << payload;
  }
  EXPECT_EQ(decoded(R"({"p":[{"ts":1772352000000,"values":{"a":1}}]})"), "p@08:00:00 a=1");
  EXPECT_EQ(decoded("p\\ 1,host=h a=1.5,b=2i,c=t,d=\"x, y\" 1772352000000000000\nq a=3,Quality=\"Bad\"\n"),
            "p 1@08:00:00 a=1.5 b=2 c=1 d=nan q@ a=nan");
}

TEST(GatewayFormats, NestedObjectsBecomeDottedTagsAndSensorsKeepCommonNames) {
  EXPECT_EQ(decoded(R"({"inlet":{"T":1,"deep":{"P":2}},"outlet":{"T":{"value":3}}})"),
            "@ inlet.T=1 inlet.deep.P=2 outlet.T=3");
  EXPECT_EQ(decoded(R"({"Value":1,"Time":2,"Status":3,"payload":4,"v":5})"),
            "@ Value=1 Time=2 Status=3 payload=4 v=5");
  EXPECT_EQ(decoded(R"({"a":1,"big":123456789012345678901234567890,"s":"NaN 1e999"})"),
            "@ a=1 big=1.2345678901234568e+29 s=nan");
}

TEST(GatewayFormats, AMappingFindsEachField) {
  EXPECT_EQ(
      decoded(
          R"({"h":{"unit":"p","at":1772352000},"d":{"a/b":[{"k":7,"m":{"x":1,"s":5}},{"k":8,"m":{"x":2,"s":6}}]}})",
          R"({"mapping":{"asset":"/h/unit","time":"/h/at","readings":"/d/a~1b","tag":"/k",
                        "value":"/m/x","quality":"/m/s","good_codes":[5]}})"),
      "p@08:00:00 7=1 8=nan");
  EXPECT_EQ(decoded(R"({"topic":"a","payload":1})", R"({"mapping":{"tag":"/topic","value":"/payload"}})"),
            "@ a=1");
  EXPECT_EQ(decoded(R"({"a":1,"object":{"b":2}})", R"({"mapping":{"readings":false}})"), "@ a=1 object.b=2");
  const std::string pattern = R"({"mapping":{"topic":"site/{asset}/+/{tag}"}})";
  EXPECT_EQ(decoded("1", pattern, "site/p/raw/inlet/T"), "p@ inlet/T=1");
  EXPECT_EQ(decoded("1", pattern, "other/p/raw/T"), "@ other/p/raw/T=1");
  EXPECT_THAT(error_of([] { mapping_from(R"({"mapping":{"time":"ts"}})"); }),
              HasSubstr("input.mapping.time must be"));
  EXPECT_THAT(error_of([] { mapping_from(R"({"mapping":{"topic":"a/{sensor}"}})"); }), HasSubstr("{tag}"));
}

TEST(GatewayFormats, QualityFollowsItsStandard) {
  const QualityCodes opc_ua{QualityStandard::kOpcUa};
  for (const double code : {0, 1026, 0x300000}) EXPECT_TRUE(is_good_quality(code, opc_ua)) << code;
  for (const double code : {1073741824.0, 2150694912.0, -2144272384.0})
    EXPECT_FALSE(is_good_quality(code, opc_ua));
  for (const char* code : {"192", "216", "0x04C0", "1026", "0x300000"})
    EXPECT_TRUE(is_good_quality(code)) << code;
  for (const char* code : {"0", "24", "64", "500", "0x80000000"}) EXPECT_FALSE(is_good_quality(code)) << code;

  const char* zero = R"({"tag":"a","value":1,"quality":0})";
  EXPECT_TRUE(JsonDecoder().decode(zero, "").has_ambiguous_quality);
  EXPECT_EQ(decoded(zero), "@ a=nan");
  EXPECT_EQ(decoded(zero, R"({"mapping":{"quality_standard":"opc_ua"}})"), "@ a=1");
  EXPECT_FALSE(JsonDecoder(mapping_from(R"({"mapping":{"quality_standard":"opc_da"}})"))
                   .decode(zero, "")
                   .has_ambiguous_quality);
}

class Sparkplug : public testing::Test {
 protected:
  sparkplug::Metric& add(const std::string& name, std::uint64_t alias, std::uint32_t value) {
    sparkplug::Metric& metric = *payload_.add_metrics();
    if (!name.empty()) metric.set_name(name);
    if (!name.empty()) metric.set_datatype(3);  // Int32
    metric.set_alias(alias);
    metric.set_int_value(value);
    return metric;
  }

  // Sends the metrics that were added, stamped this many seconds after 08:00.
  std::string send(const std::string& type, std::uint64_t sequence, std::uint64_t second) {
    payload_.set_seq(sequence);
    payload_.set_timestamp(1772352000000 + 1000 * second);
    const std::string topic = "spBv1.0/plant/" + type + "/edge" + (type.starts_with('D') ? "/pump" : "");
    const Message& message = decoder_.decode(std::exchange(payload_, {}).SerializeAsString(), topic);
    return text_of_message(message) + (message.reply ? " -> " + message.reply->topic : "");
  }

  void be_born() {
    add("bdSeq", 0, 4);
    EXPECT_EQ(send("NBIRTH", 0, 0), "");
    add("a", 1, 10).set_timestamp(1000);
    add("b", 2, 20);
    EXPECT_EQ(send("DBIRTH", 1, 0), "@08:00:00 a=10 b=20");
  }

  void wait(Duration duration) { clock_.advance(duration); }

 private:
  SimulatedClock clock_;
  InputDecoder decoder_{{}, clock_};
  sparkplug::Payload payload_;
};

TEST_F(Sparkplug, BirthsGiveAliasesAndSignsAndHistoryComesInTimeOrder) {
  be_born();
  add("", 1, 0xffffffff);
  sparkplug::PropertySet& properties = *add("", 2, 5).mutable_properties();
  properties.add_keys("Quality");
  properties.add_values()->set_int_value(500);
  EXPECT_EQ(send("DDATA", 2, 1), "@08:00:01 a=-1 b=nan");
  for (const std::uint32_t second : {3, 2}) {
    sparkplug::Metric& metric = add("", 1, second);
    metric.set_is_historical(true);
    metric.set_timestamp(1772352000000 + 1000 * second);
  }
  EXPECT_EQ(send("DDATA", 3, 9), "@08:00:02 a=2 @08:00:03 a=3");
}

TEST_F(Sparkplug, ADeathTakesItsTagsAtOnceUnlessItIsOfAnOlderConnection) {
  be_born();
  wait(7s);
  add("bdSeq", 0, 3);
  EXPECT_EQ(send("NDEATH", 0, 0), "");
  add("bdSeq", 0, 4);
  EXPECT_EQ(send("NDEATH", 0, 0), "@08:00:07 a=nan b=nan");
}

TEST_F(Sparkplug, AMissedBirthOrMessageIsCountedAndARebirthRequested) {
  add("", 1, 1);
  EXPECT_EQ(send("DDATA", 7, 0), "unknown_alias -> spBv1.0/plant/NCMD/edge");
  add("", 1, 1);
  EXPECT_EQ(send("DDATA", 8, 0), "unknown_alias");
  wait(1min);
  be_born();
  add("", 1, 1);
  EXPECT_EQ(send("DDATA", 3, 1), "@08:00:01 a=1 sequence_gap -> spBv1.0/plant/NCMD/edge");
  add("", 1, 1);
  EXPECT_EQ(send("DDATA", 3, 1), "repeated");
  EXPECT_EQ(send("NCMD", 0, 0), "");
}

}  // namespace
}  // namespace eigenwatch::test
