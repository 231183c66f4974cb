#include <fmt/format.h>
#include <gmock/gmock.h>

#include "store/audit_log.h"
#include "store/audit_reader.h"
#include "store/numbered_files.h"
#include "store/recording.h"
#include "tests/support/plant_data.h"
#include "tests/support/workspace.h"

namespace eigenwatch::test {
namespace {

using testing::HasSubstr;

class Audit : public testing::Test {
 protected:
  static void log_records(int count, std::uint64_t file_bytes = 1 << 20) {
    AuditLog log("audit", time_of(0), file_bytes);
    for (int i = 0; i < count; ++i) log.append(std::array{audit_record("note", time_of(i), {{"value", i}})});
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

  static std::string verdict() {
    return error_of([] { verify_audit("audit"); });
  }

 private:
  Workspace workspace_;
};

TEST_F(Audit, TheChainRunsAcrossRestartsAndFiles) {
  log_records(10, 500);
  log_records(10, 500);
  EXPECT_EQ(verify_audit("audit").seq, 20);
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
  EXPECT_THAT(verdict(), HasSubstr("line 3 (record 3): record 4 stands here"));
  tamper([](auto& lines) { lines.erase(lines.begin()); });
  EXPECT_THAT(verdict(), HasSubstr("line 1 (record 1): record 2 stands here"));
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
  EXPECT_EQ(verify_audit("audit").seq, 2);
  log_records(1);
  EXPECT_EQ(verify_audit("audit").seq, 4);
  EXPECT_THAT(read_file(numbered_file("audit", 1)), HasSubstr(R"("type":"repair")"));
}

TEST_F(Audit, FormatOneStillOpens) {
  std::filesystem::copy(EIGENWATCH_SOURCE "/tests/data/format-1/state/audit", "audit");
  const std::uint64_t stored = verify_audit("audit").seq;
  EXPECT_GT(stored, 3);
  log_records(1);
  EXPECT_EQ(verify_audit("audit").seq, stored + 1);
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
