#include "store/audit_log.h"

#include <fcntl.h>

#include <fstream>

#include "core/error.h"
#include "core/text.h"
#include "io/timestamp.h"
#include "store/numbered_files.h"

namespace eigenwatch {
namespace {

// Only whole files are removed, so none may span more than this part of the time that records are kept.
constexpr int kFilesInRetention = 10;

// The last line of `text`, which ends with a line's end or is empty.
std::string_view last_line(std::string_view text) {
  text.remove_suffix(text.empty() ? 0 : 1);
  return text.substr(text.rfind('\n') + 1);
}

std::optional<Time> logged_time(std::string_view line) {
  const Json record = try_parse_json(line);
  return record.contains("logged") && record["logged"].is_string()
             ? parse_time(record["logged"].get<std::string>())
             : std::nullopt;
}

std::optional<Time> first_logged(const Path& path) {
  std::string line;
  std::getline(std::ifstream(path), line);
  return logged_time(line);
}

}  // namespace

Json audit_record(std::string_view type, Time now, const Json& fields) {
  Json record{{"type", type}, {"logged", format_time(std::chrono::floor<std::chrono::milliseconds>(now))}};
  record.update(fields);
  return record;
}

AuditLog::AuditLog(Path folder, Time now, AuditSettings settings)
    : folder_(std::move(folder)), settings_(std::move(settings)), path_(numbered_file(folder_, 1)) {
  std::vector<Path> files = std::filesystem::exists(folder_) ? numbered_files(folder_) : std::vector<Path>();
  bool last_is_signed = false;
  for (bool newest = true; !files.empty() && last_.seq == 0; files.pop_back(), newest = false) {
    const std::string content = read_file(files.back());
    const std::size_t whole = content.rfind('\n') + 1;
    last_is_signed = find_last_record(std::string_view(content).substr(0, whole), files.back());
    if (!newest) continue;
    path_ = files.back();
    length_ = whole;
    begun_ = first_logged(path_);
    if (whole == content.size()) continue;
    findings_.push_back(to_text(audit_record("repair", now,
                                             {{"summary", "Cut off a last record that was torn by a crash."},
                                              {"bytes", content.size() - whole}})));
  }
  examine_head(last_is_signed, now);
}

// Returns whether it is signed with the key. Lines that are no records stay, for `audit verify` to name.
bool AuditLog::find_last_record(std::string_view lines, const Path& path) {
  for (; !lines.empty(); lines.remove_suffix(last_line(lines).size() + 1)) {
    const ParsedAuditRecord record = unseal(last_line(lines));
    if (record.is_newer) throw NewerFormat("{}: {}", path.string(), record.error);
    if (record.link.seq == 0) continue;
    last_ = record.link;
    last_type_ = record.type;
    return settings_.key && record.is_signed_by(*settings_.key);
  }
  return false;
}

void AuditLog::examine_head(bool last_is_signed, Time now) {
  std::optional<AuditHead> head;
  try {
    head = read_head(folder_);
  } catch (const Error&) {
    head.reset();  // as good as missing
  }
  std::string damage;
  if (head && (head->link.seq > last_.seq || (head->link.seq == last_.seq && head->link != last_))) {
    damage = fmt::format("The log ended at record {}, but had reached record {}.", last_.seq, head->link.seq);
  } else if (last_.seq > 0 && (!head || (last_is_signed && !head->is_signed_by(*settings_.key)))) {
    damage = "The head file was missing, damaged or not signed, so records may have been cut off the end.";
  }
  if (settings_.key && head && last_.seq > 0 && !last_is_signed) {
    // This key cannot tell whether the end was cut. Whoever has the old one can, from this.
    findings_.push_back(to_text(
        audit_record("key", now,
                     {{"summary", "From here on, records are signed with a new key."},
                      {"head", {{"seq", head->link.seq}, {"hash", head->link.hash}, {"mac", head->mac}}}})));
  }
  head_is_evidence_ = !damage.empty();
  if (head_is_evidence_) findings_.push_back(to_text(audit_record("damage", now, {{"summary", damage}})));
}

void AuditLog::configure(AuditSettings settings) {
  if (settings.key != settings_.key) head_.reset();
  settings_ = std::move(settings);
}

void AuditLog::open_files() {
  make_private_folder(folder_);
  File head = File::open(head_file(folder_), O_WRONLY | O_CREAT, kPrivateFile);
  file_ = File::open(path_, O_WRONLY | O_CREAT, kPrivateFile);
  file_->sync();  // what a killed daemon wrote last may not be on the disk yet
  if (!head_is_evidence_) {
    // Before any record, so that a crash cannot leave records with no head, or signed ones with an unsigned.
    head.write_at(0, encode_head(last_, settings_.key));
    head.sync();
  }
  sync_folder(folder_);
  head_ = std::move(head);
}

bool AuditLog::is_file_done(Time now) const {
  const bool old = settings_.keep && begun_ && elapsed(*begun_, now) > *settings_.keep / kFilesInRetention;
  return findings_.empty() && (old || length_ >= settings_.file_bytes);
}

void AuditLog::append(std::span<const std::string> records, Time now) {
  if (records.empty()) return;
  if (!head_) open_files();
  if (is_file_done(now)) {
    const Path next = numbered_file(folder_, last_.seq + 1);
    file_ = File::open(next, O_WRONLY | O_CREAT, kPrivateFile);
    path_ = next;
    length_ = file_->size();
    begun_.reset();
    sync_folder(folder_);
  }
  ChainPosition last = last_;
  std::string lines;
  for (const std::string& record : findings_) lines += seal(record, last, settings_.key);
  for (const std::string& record : records) lines += seal(record, last, settings_.key);
  try {
    // Over a torn record, not after cutting it, so that a second crash cannot lose the record of the repair.
    file_->write_at(length_, lines);
    if (!findings_.empty()) file_->truncate(length_ + lines.size());
    file_->sync();
    // After the records and without a sync of its own, the head may lag the log but never lead it.
    head_->write_at(0, encode_head(last, settings_.key));
    if (!findings_.empty()) head_->truncate(encode_head(last, settings_.key).size());
  } catch (const Error&) {
    head_.reset();  // the disk may come back under a new mount
    file_->truncate(length_);
    throw;
  }
  length_ += lines.size();
  last_ = last;
  begun_ = begun_.value_or(now);
  findings_.clear();
  head_is_evidence_ = false;
}

void AuditLog::prune(Time now) {
  if (!settings_.keep) return;
  const std::vector<Path> files = numbered_files(folder_);
  const auto is_old = [&](const std::optional<Time>& time) {
    return time && elapsed(*time, now) > *settings_.keep;
  };
  std::size_t expired = 0;
  ChainPosition through;
  for (; expired + 1 < files.size() && is_old(first_logged(files[expired])); ++expired) {
    const std::string content = read_file(files[expired]);
    if (!is_old(logged_time(last_line(content)))) break;
    through = unseal(last_line(content)).link;
  }
  if (through.seq == 0) return;
  const Json fields{{"summary", fmt::format("Removed the records up to {}, as older than {}.", through.seq,
                                            format_duration(*settings_.keep))},
                    {"through", through.seq},
                    {"through_hash", through.hash}};
  append(std::array{to_text(audit_record("retention", now, fields))}, now);
  for (std::size_t i = 0; i < expired; ++i) std::filesystem::remove(files[i]);
}

}  // namespace eigenwatch
