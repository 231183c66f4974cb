#include "store/audit_verifier.h"

#include <algorithm>

#include "core/error.h"
#include "store/audit_reader.h"

namespace eigenwatch {
namespace {

class Verifier {
 public:
  // The head is read first, as the log may grow meanwhile.
  Verifier(const Path& folder, const AuditKeys& keys)
      : folder_(audit_folder(folder)), keys_(keys), head_(read_head(folder_)) {}

  // Returns what is wrong with the next line, if anything.
  std::string fault_in(std::string_view line) {
    const ParsedAuditRecord record = unseal(line);
    if (!record.error.empty()) return std::string(record.error);
    if (result_.last.seq == 0 && record.link.seq > 1) {
      result_.first = record.link.seq;
      result_.last = before_first_ = record.previous;
    }
    if (record.previous.seq != result_.last.seq)
      return fmt::format("found record {} instead, so records were removed or reordered", record.link.seq);
    if (record.previous != result_.last)
      return "it does not follow from the record before, which was replaced";
    if (record.link.seq >= keys_.from && !is_signed(record)) {
      return record.mac.empty()
                 ? "it is not signed. If the key was set up later, say from which record with --signed-from"
                 : "it is not signed with this key, so it was forged, or the key is another";
    }
    if (head_ && head_->link.seq == record.link.seq && head_->link != record.link)
      return "it is not the record that the head file names";
    if (record.type == "damage" || record.type == "retention" || record.type == "key") {
      const Json json = try_parse_json(line);
      if (!json.is_object()) return "it is not an audit record";
      if (record.type == "damage")
        return "the daemon found the log damaged here. " + json.value("summary", "");
      if (record.type == "key" && record.link.seq > keys_.from) {
        const Json head = json.value("head", Json::object());
        if (!is_signed(AuditHead{{head.value("seq", std::uint64_t{0}), head.value("hash", "")},
                                 head.value("mac", "")}))
          return "the head that the daemon found here was not signed, so the records before may have been "
                 "cut";
      }
      // A crash may have left some of the files that were to go.
      const ChainPosition through{json.value("through", std::uint64_t{0}), json.value("through_hash", "")};
      retired_ |= through == before_first_ || through.seq > before_first_.seq;
    }
    result_.last = record.link;
    result_.has_signatures |= !record.mac.empty();
    return {};
  }

  [[nodiscard]] std::uint64_t next_seq() const { return result_.last.seq + 1; }

  [[nodiscard]] VerifiedAudit finish() const {
    const std::string head_name = head_file(folder_).string();
    if (result_.first > 1 && !retired_) {
      throw Error(
          "the log's start was cut off: it begins at record {}, and no retention accounts for those before",
          result_.first);
    }
    if (!head_ && result_.last.seq == 0) return result_;  // the daemon was killed as it first started
    if (!head_) throw Error("{} is missing, so the log's end cannot be vouched for", head_name);
    if (head_->link.seq > result_.last.seq) {
      throw Error("the log's end was cut off: it stops at record {}, but had reached record {}",
                  result_.last.seq, head_->link.seq);
    }
    if (!is_signed(*head_))
      throw Error("{} is not signed with this key, so the log's end may have been cut off", head_name);
    return result_;
  }

 private:
  [[nodiscard]] bool is_signed(const auto& thing) const {
    return keys_.keys.empty() ||
           std::ranges::any_of(keys_.keys, [&](const std::string& key) { return thing.is_signed_by(key); });
  }

  Path folder_;
  const AuditKeys& keys_;
  std::optional<AuditHead> head_;
  VerifiedAudit result_;
  ChainPosition before_first_;
  bool retired_ = false;
};

}  // namespace

VerifiedAudit verify_audit(const Path& folder, const AuditKeys& keys) {
  Verifier verifier(folder, keys);
  read_audit(folder, [&](const Path& file, std::uint64_t number, std::string_view line) {
    const std::string fault = verifier.fault_in(line);
    if (!fault.empty())
      throw Error("{}, line {} (record {}): {}", file.string(), number, verifier.next_seq(), fault);
  });
  return verifier.finish();
}

}  // namespace eigenwatch
