#include "store/audit_reader.h"

#include <fstream>

#include "core/error.h"
#include "store/numbered_files.h"

namespace eigenwatch {
namespace {

Path locate(const Path& folder) {
  return std::filesystem::is_directory(folder / "audit") ? folder / "audit" : folder;
}

}  // namespace

void read_audit(const Path& folder,
                const std::function<void(const Path&, std::uint64_t, std::string_view)>& each) {
  const std::vector<Path> files = numbered_files(locate(folder));
  if (files.empty()) throw Error("{} holds no audit log", folder.string());
  for (const Path& file : files) {
    std::ifstream stream(file);
    std::string line;
    // A last line without its end is being written, or was torn by a crash before it counted.
    for (std::uint64_t number = 1; std::getline(stream, line) && (!stream.eof() || file != files.back());
         ++number)
      each(file, number, line);
    if (!stream.eof()) throw Error("cannot read {}", file.string());
  }
}

Link verify_audit(const Path& folder) {
  const std::optional<Link> head = read_head(locate(folder));  // first, as the log may grow meanwhile
  Link last;
  read_audit(folder, [&](const Path& file, std::uint64_t number, std::string_view line) {
    const auto fail = [&](std::string_view cause) {
      throw Error("{}, line {} (record {}): {}", file.string(), number, last.seq + 1, cause);
    };
    const Unsealed record = unseal(line);
    if (!record.error.empty()) fail(record.error);
    if (record.previous.seq != last.seq)
      fail(fmt::format("record {} stands here, so records were removed or reordered", record.link.seq));
    if (record.previous != last) fail("it does not follow from the record before, which was replaced");
    if (head && head->seq == record.link.seq && *head != record.link)
      fail("it is not the record that the head file names");
    if (line.find(R"("type":"damage")") != std::string_view::npos) {
      const Json json = Json::parse(line);
      if (json["type"] == "damage")
        fail("the daemon found the log damaged here. " + json.value("summary", ""));
    }
    last = record.link;
  });
  if (!head)
    throw Error("{} is missing, so the log's end cannot be vouched for", head_file(locate(folder)).string());
  if (head->seq > last.seq)
    throw Error("the log's end was cut off: it stops at record {}, but had reached record {}", last.seq,
                head->seq);
  return last;
}

}  // namespace eigenwatch
