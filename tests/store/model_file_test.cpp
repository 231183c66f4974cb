#include "store/model_file.h"

#include <gmock/gmock.h>

#include "tests/support/plant_data.h"
#include "tests/support/workspace.h"

namespace eigenwatch::test {
namespace {

using testing::HasSubstr;

TEST(ModelFile, ReadsBackToTheSameBytesAndScores) {
  const StoredModel stored = encode_model(*plant_model()->model);
  const StoredModel loaded = decode_model(stored.text, "m");
  EXPECT_EQ(loaded.model->hash, stored.model->hash);
  EXPECT_TRUE(encode_model(*loaded.model).text == stored.text);
  const Rows rows = simulate(2, 200);
  EXPECT_EQ(watch(rows, prepare(*loaded.model)).assessments.back().score,
            watch(rows).assessments.back().score);
}

TEST(ModelFile, RefusesOtherFilesAndNewerFormats) {
  const std::string text = encode_model(*plant_model()->model).text;
  EXPECT_THAT(error_of([&] { decode_model(text.substr(0, 500), "m"); }), HasSubstr("damaged"));
  EXPECT_THAT(error_of([] { decode_model("{}", "m"); }), HasSubstr("not an eigenwatch model"));
  EXPECT_THAT(error_of([] { decode_model(R"({"kind":"eigenwatch model","format":4})", "m"); }),
              HasSubstr("install a newer"));
  EXPECT_THAT(error_of([] {
                decode_model(R"({"a":)" + std::string(100000, '[') + std::string(100000, ']') + R"(,"b":1})",
                             "m");
              }),
              HasSubstr("not an eigenwatch model"));
}

TEST(ModelFile, AnyPartRemovedOrMistypedIsRefusedOrHarmless) {
  const Json sound = Json::parse(encode_model(train(simulate(1, 100).leftCols(3))).text);
  const Json leaves = sound.flatten();
  int refused = 0;
  for (const auto& leaf : leaves.items()) {
    for (const Json& patch : {Json{{"op", "remove"}, {"path", leaf.key()}},
                              Json{{"op", "replace"}, {"path", leaf.key()}, {"value", nullptr}}}) {
      const std::string error = error_of([&] {
        const Outcome outcome =
            watch(simulate(2, 10).leftCols(3),
                  prepare(*decode_model(to_text(sound.patch(Json::array({patch}))), "m").model));
        EXPECT_TRUE(std::isfinite(outcome.assessments.back().score)) << patch;
      });
      refused += error == "no error" ? 0 : 1;
    }
  }
  EXPECT_GT(refused, leaves.size());
}

void expect_stored_alerts(const Path& folder, const char* model) {
  const std::vector<Json> events = json_lines(execute({EIGENWATCH_BINARY, "replay", folder / "faulty.csv",
                                                       "--model", folder / model, "--alerts", "-"})
                                                  .out);
  const std::vector<Json> stored = json_lines(read_file(folder / "alerts.jsonl"));
  ASSERT_EQ(events.size(), stored.size());
  for (const char* key : {"event", "id", "time", "cause", "model"})
    EXPECT_EQ(events.at(0)[key], stored[0][key]);
  EXPECT_NEAR(events[0]["suspects"][0]["estimate"], stored[0]["suspects"][0]["estimate"], 0.02);
}

TEST(ModelFile, FormatOneStillOpensAndScoresAsItDid) {
  expect_stored_alerts(EIGENWATCH_SOURCE "/tests/data/format-1", "pump-1.model.json");
}

TEST(ModelFile, FormatTwoStillOpensAndScoresAsItDid) {
  expect_stored_alerts(EIGENWATCH_SOURCE "/tests/data/format-2", "wide.model.json");
}

TEST(ModelFile, FormatThreeStillOpensAndScoresAsItDid) {
  expect_stored_alerts(EIGENWATCH_SOURCE "/tests/data/format-3", "pump-1.model.json");
}

}  // namespace
}  // namespace eigenwatch::test
