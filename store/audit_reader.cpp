#include "store/audit_reader.h"

#include <fstream>

#include "core/error.h"
#include "store/numbered_files.h"

namespace eigenwatch {
namespace {

constexpr std::streamoff kShortEnoughToRead = 1 << 16;

// Null for a line that is no record, or has no such counter.
std::optional<std::uint64_t> counter_in(const Json& record, const std::string& counter) {
  const bool counted =
      record.contains("type") && record.contains(counter) && record[counter].is_number_unsigned();
  return counted ? std::optional(record[counter].get<std::uint64_t>()) : std::nullopt;
}

// A line without its end is being written, or was torn by a crash before it counted.
bool next_whole_line(std::ifstream& stream, std::string& line) {
  return std::getline(stream, line) && !stream.eof();
}

// Whether the first counted record that begins between these offsets is no later than `after`.
bool begins_before(const Path& file, std::streamoff from, std::streamoff to, const std::string& counter,
                   std::uint64_t after) {
  std::ifstream stream(file);
  std::string line;
  if (from > 0) std::getline(stream.seekg(from), line);
  while (stream.tellg() < to && next_whole_line(stream, line)) {
    if (const auto number = counter_in(try_parse_json(line), counter)) return *number <= after;
  }
  return false;
}

}  // namespace

Path audit_folder(const Path& folder) {
  return std::filesystem::is_directory(folder / "audit") ? folder / "audit" : folder;
}

void read_audit(const Path& folder,
                const std::function<void(const Path&, std::uint64_t, std::string_view)>& each) {
  const std::vector<Path> files = numbered_files(audit_folder(folder));
  if (files.empty()) throw Error("{} contains no audit log", folder.string());
  for (const Path& file : files) {
    std::ifstream stream(file);
    std::string line;
    std::uint64_t number = 1;
    while (next_whole_line(stream, line)) each(file, number++, line);
    if (!stream.eof()) throw Error("cannot read {}", file.string());
    if (stream && file != files.back()) each(file, number, line);
  }
}

void read_audit_after(const Path& folder, const std::string& counter, std::uint64_t after,
                      const std::function<bool(Json)>& each) {
  const std::vector<Path> files = numbered_files(audit_folder(folder));
  if (files.empty()) return;
  const auto size_of = [](const Path& file) {
    return static_cast<std::streamoff>(std::filesystem::file_size(file));
  };
  auto file = files.end() - 1;
  while (file != files.begin() && !begins_before(*file, 0, size_of(*file), counter, after)) --file;
  std::streamoff from = 0;
  for (std::streamoff to = size_of(*file); to - from > kShortEnoughToRead;) {
    const std::streamoff middle = (from + to) / 2;
    (begins_before(*file, middle, to, counter, after) ? from : to) = middle;
  }
  for (; file != files.end(); ++file, from = 0) {
    std::ifstream stream(*file);
    std::string line;
    if (from > 0) std::getline(stream.seekg(from), line);
    while (next_whole_line(stream, line)) {
      Json record = try_parse_json(line);
      if (counter_in(record, counter) > after && !each(std::move(record))) return;
    }
  }
}

}  // namespace eigenwatch
