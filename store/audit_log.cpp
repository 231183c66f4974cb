#include "store/audit_log.h"

#include <fcntl.h>

#include "core/error.h"
#include "core/text.h"
#include "store/numbered_files.h"

namespace eigenwatch {
namespace {

constexpr unsigned kPrivate = 0640;

File open_head(const Path& folder) {
  std::error_code error;
  std::filesystem::create_directories(folder, error);
  if (error) throw Error("cannot create {}: {}", folder.string(), error.message());
  return File::open(head_file(folder), O_WRONLY | O_CREAT, kPrivate);
}

// The last line of `text`, which ends with a line's end or is empty.
std::string_view last_line(std::string_view text) {
  text.remove_suffix(text.empty() ? 0 : 1);
  return text.substr(text.rfind('\n') + 1);
}

}  // namespace

Json audit_record(std::string_view type, Time now, const Json& fields) {
  Json record{{"type", type}, {"logged", format_time(std::chrono::floor<std::chrono::milliseconds>(now))}};
  record.update(fields);
  return record;
}

AuditLog::AuditLog(Path folder, Time now, std::uint64_t file_bytes)
    : folder_(std::move(folder)), file_bytes_(file_bytes), head_(open_head(folder_)) {
  std::vector<Json> findings;
  std::vector<Path> files = numbered_files(folder_);
  std::uint64_t torn = 0;
  for (; !files.empty() && last_.seq == 0; files.pop_back()) torn += resume(files.back());
  if (torn > 0)
    findings.push_back(audit_record(
        "repair", now, {{"summary", "Cut off a last record that was torn by a crash."}, {"bytes", torn}}));

  std::optional<Link> head;
  try {
    head = read_head(folder_);
  } catch (const Error&) {
    head_.truncate(0);
  }
  const bool unwitnessed = !head && last_.seq > 0;
  if (unwitnessed || (head && (head->seq > last_.seq || (head->seq == last_.seq && *head != last_)))) {
    const std::string summary =
        unwitnessed
            ? "The head file was missing or damaged, so records may have been cut off the end."
            : fmt::format("The log ended at record {}, but had reached record {}.", last_.seq, head->seq);
    findings.push_back(audit_record("damage", now, {{"summary", summary}}));
  }
  if (!head) {
    head_.write_at(0, encode_head(last_));
    head_.sync();
  }
  append(findings);
}

// Finds the file's last sound record, and returns how many torn bytes it cut off.
std::uint64_t AuditLog::resume(const Path& path) {
  const std::string content = read_file(path);
  std::string_view text = std::string_view(content).substr(0, content.rfind('\n') + 1);
  const std::uint64_t torn = content.size() - text.size();
  if (text.empty()) {
    std::filesystem::remove(path);
    return torn;
  }
  if (!file_) {
    file_ = File::open(path, O_WRONLY, 0);
    length_ = text.size();
    file_->truncate(length_);
  }
  // Lines that are no records stay where they are, for `audit verify` to name.
  for (; !text.empty() && last_.seq == 0; text.remove_suffix(last_line(text).size() + 1)) {
    const Unsealed record = unseal(last_line(text));
    if (record.is_newer) throw Error("{}: {}", path.string(), record.error);
    last_ = record.link;
  }
  return torn;
}

void AuditLog::append(std::span<const Json> records) {
  if (records.empty()) return;
  if (!file_ || length_ >= file_bytes_) {
    file_ = File::open(numbered_file(folder_, last_.seq + 1), O_WRONLY | O_CREAT, kPrivate);
    length_ = file_->size();
    sync_folder(folder_);
  }
  Link last = last_;
  std::string lines;
  for (const Json& record : records) lines += seal(record, last);
  try {
    file_->write_at(length_, lines);
    file_->sync();
    // After the records and without a sync of its own, the head may lag the log but never lead it.
    head_.write_at(0, encode_head(last));
  } catch (const Error&) {
    file_->truncate(length_);
    throw;
  }
  length_ += lines.size();
  last_ = last;
}

}  // namespace eigenwatch
