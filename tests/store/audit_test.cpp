#include <fmt/format.h>
#include <gmock/gmock.h>

#include "io/user_text.h"
#include "store/audit_log.h"
#include "store/audit_reader.h"
#include "store/audit_verifier.h"
#include "store/numbered_files.h"
#include "store/recording.h"
#include "tests/support/plant_data.h"
#include "tests/support/workspace.h"

namespace eigenwatch::test {
namespace {

using testing::HasSubstr;

class Audit : public testing::Test {
 protected:
  // A record a day, from `first_day` on.
  static void log_records(int count, const AuditSettings& settings = {}, int first_day = 0) {
    AuditLog log("audit", time_of(0), settings);
    for (int i = first_day; i < first_day + count; ++i) {
      const Time now = time_of(0) + std::chrono::days(i);
      log.append(std::array{to_text(audit_record("note", now, {{"value", i}}))}, now);
      log.prune(now);
    }
  }

  // Rewrites the first file's lines.
  static void tamper(const std::function<void(std::vector<std::string>&)>& change) {
    std::vector<std::string> lines;
    read_audit("audit", [&](const Path&, std::uint64_t, std::string_view line) {
      lines.push_back(std::string(line) + '\n');
    });
    change(lines);
    write(numbered_file("audit", 1), fmt::format("{}", fmt::join(lines, "")));
  }

  static std::string verdict(const AuditKeys& keys = {}) {
    return error_of([&] { verify_audit("audit", keys); });
  }

 private:
  Workspace workspace_;
};

TEST_F(Audit, TheChainRunsAcrossRestartsAndFiles) {
  log_records(10, {.file_bytes = 500});
  log_records(10, {.file_bytes = 500});
  EXPECT_EQ(verify_audit("audit").last.seq, 20);
  ASSERT_GT(numbered_files("audit").size(), 3);
  std::filesystem::remove(numbered_files("audit")[1]);
  EXPECT_THAT(verdict(), HasSubstr("removed or reordered"));
}

TEST_F(Audit, AnyChangedByteIsFound) {
  log_records(3);
  const std::string sound = read_file(numbered_file("audit", 1));
  for (std::size_t at = 0; at < sound.size(); ++at) {
    std::string edited = sound;
    edited[at] ^= 1;
    write(numbered_file("audit", 1), edited);
    ASSERT_NE(verdict(), "no error") << at;
  }
}

TEST_F(Audit, ARemovedOrMovedRecordIsNamed) {
  log_records(5);
  tamper([](auto& lines) { std::swap(lines[2], lines[3]); });
  EXPECT_THAT(verdict(), HasSubstr("line 3 (record 3): found record 4 instead"));
  tamper([](auto& lines) { std::swap(lines[2], lines[3]); });
  tamper([](auto& lines) { lines.erase(lines.begin()); });
  EXPECT_THAT(verdict(), HasSubstr("start was cut off: it begins at record 2"));
}

TEST_F(Audit, ACutEndIsFoundAndARestartDoesNotBuryIt) {
  log_records(5);
  tamper([](auto& lines) { lines.resize(3); });
  EXPECT_THAT(verdict(), HasSubstr("stops at record 3, but had reached record 5"));
  log_records(5);
  EXPECT_THAT(verdict(), HasSubstr("ended at record 3, but had reached record 5"));
}

TEST_F(Audit, ARecordTornByACrashIsCutOffAndTheRepairRecorded) {
  log_records(2);
  tamper([](auto& lines) { lines.emplace_back(R"({"seq":3,"form)"); });
  EXPECT_EQ(verify_audit("audit").last.seq, 2);
  log_records(1);
  EXPECT_EQ(verify_audit("audit").last.seq, 4);
  EXPECT_THAT(read_file(numbered_file("audit", 1)), HasSubstr(R"("type":"repair")"));
}

TEST_F(Audit, WithoutTheKeyNoChainCanBeForged) {
  const std::string key = "the plant's own audit key";
  log_records(5, {key});
  EXPECT_EQ(verdict({{key}}), "no error");
  EXPECT_EQ(verdict({{"an older key, since replaced", key}}), "no error");

  // A cut end, with a head to match.
  ChainPosition third;
  tamper([&](auto& lines) {
    lines.resize(3);
    third = unseal(trim(lines.back())).link;
  });
  write("audit/head", encode_head(third, std::nullopt));
  EXPECT_EQ(verdict(), "no error");
  EXPECT_THAT(verdict({{key}}), HasSubstr("head is not signed"));
  log_records(1, {key});
  EXPECT_THAT(verdict({{key}}), HasSubstr("found the log damaged"));

  // A whole new chain, which the daemon then goes on with.
  for (const AuditKey& forgers : {AuditKey(), AuditKey("a guess at the plant's key")}) {
    std::filesystem::remove_all("audit");
    log_records(5, {forgers});
    log_records(1, {key});
    EXPECT_THAT(verdict({{key}}), HasSubstr("line 1 (record 1): it is not signed"));
    EXPECT_EQ(verdict({{key}, 6}), "no error");
  }
}

TEST_F(Audit, AChangeOfKeyHidesNoCut) {
  const AuditKeys both{{"the key that the plant had", "the key that it has now"}};
  log_records(3, {both.keys[0]});
  log_records(3, {both.keys[1]});
  EXPECT_EQ(verdict(both), "no error");
  tamper([](auto& lines) {
    lines.resize(2);
    write("audit/head", encode_head(unseal(trim(lines.back())).link, std::nullopt));
  });
  log_records(1, {both.keys[1]});
  EXPECT_THAT(verdict(both), HasSubstr("the records before may have been cut"));
}

TEST_F(Audit, RetentionRemovesOnlyOldRecordsAndLeavesProofThatItDid) {
  log_records(60, {.keep = std::chrono::days(30)});
  log_records(40, {.keep = std::chrono::days(30)}, 60);
  EXPECT_GT(verify_audit("audit").first, 60);
  const std::vector<Json> notes = json_lines(succeed("audit show audit --type note"));
  EXPECT_THAT(notes.front()["value"].get<int>(), testing::AllOf(testing::Ge(65), testing::Le(69)));
  EXPECT_THAT(succeed("audit verify audit"), HasSubstr("deleted under the retention"));
  std::filesystem::remove(numbered_files("audit").front());
  EXPECT_THAT(verdict(), HasSubstr("start was cut off"));
}

TEST_F(Audit, ReadingCanBeginAtAnyRecord) {
  {
    AuditLog log("audit", time_of(0), {.file_bytes = 300'000});
    for (int batch = 0; batch < 10; ++batch)
      log.append(std::vector(500, to_text(audit_record("note", time_of(0), Json::object()))), time_of(0));
  }
  ASSERT_GT(numbered_files("audit").size(), 2);
  for (std::uint64_t after = 0; after <= 5000; after += after < 4990 ? 37 : 1) {
    std::vector<std::uint64_t> found;
    read_audit_after("audit", "seq", after, [&](const Json& record) {
      found.push_back(record["seq"]);
      return found.size() < 2;
    });
    std::vector<std::uint64_t> expected{after + 1, after + 2};
    expected.resize(std::min<std::uint64_t>(2, 5000 - after));
    ASSERT_EQ(found, expected);
  }
}

TEST_F(Audit, ShowFiltersByTime) {
  log_records(10);
  const std::vector<Json> records =
      json_lines(succeed("audit show audit --from 2026-03-03 --to 2026-03-05T00:00Z"));
  ASSERT_EQ(records.size(), 2);
  EXPECT_EQ(records[0]["value"], 2);
  EXPECT_EQ(eigenwatch("audit show audit --from yesterday").status, 2);
}

TEST_F(Audit, ANewerFormatIsRefused) {
  log_records(1);
  tamper([](auto& lines) {
    lines.emplace_back(R"({"seq":2,"format":2,"laid":"out anew"})"
                       "\n");
  });
  EXPECT_THAT(verdict(), HasSubstr("newer format"));
  EXPECT_THAT(error_of([] { log_records(1); }), HasSubstr("newer format"));
}

TEST_F(Audit, FormatOneStillOpens) {
  std::filesystem::copy(EIGENWATCH_SOURCE "/tests/data/format-1/state/audit", "audit");
  const std::uint64_t stored = verify_audit("audit").last.seq;
  EXPECT_GT(stored, 3);
  log_records(1);
  EXPECT_EQ(verify_audit("audit").last.seq, stored + 1);
}

TEST_F(Audit, ARecordingKeepsOnlyItsNewestFiles) {
  Recording recording("recording", 4, 2);
  for (const char* line : {"one\n", "two\n", "six\n"}) recording.append(line);
  const std::vector<Path> files = numbered_files("recording");
  ASSERT_EQ(files.size(), 2);
  EXPECT_EQ(read_file(files[0]) + read_file(files[1]), "two\nsix\n");
}

}  // namespace
}  // namespace eigenwatch::test
