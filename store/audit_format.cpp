#include "store/audit_format.h"

#include "core/error.h"
#include "io/digest.h"

namespace eigenwatch {
namespace {

constexpr std::string_view kHashKey = R"(,"hash":")";
constexpr std::size_t kSealLength = kHashKey.size() + 64 + 2;

bool has(const Json& json, const char* number_key, const char* text_key) {
  return json.is_object() && json.contains(number_key) && json[number_key].is_number_unsigned() &&
         json.contains(text_key) && json[text_key].is_string();
}

}  // namespace

std::string seal(const Json& record, Link& last) {
  Json whole{{"seq", last.seq + 1}, {"format", kAuditFormat}};
  whole.update(record);
  whole["prev"] = last.hash;
  std::string line = to_text(whole);
  last = {last.seq + 1, sha256(line)};
  line.pop_back();
  return fmt::format("{}{}{}\"}}\n", line, kHashKey, last.hash);
}

Unsealed unseal(std::string_view line) {
  const Json json = try_parse_json(line);
  if (!has(json, "seq", "prev") || !has(json, "format", "hash") || line.size() <= kSealLength)
    return {.error = "it is not an audit record"};
  if (json["format"] > kAuditFormat)
    return {.error = "it is of a newer format than this eigenwatch reads; upgrade it", .is_newer = true};
  const auto seq = json["seq"].get<std::uint64_t>();
  Unsealed result{{seq - 1, json["prev"]}, {seq, json["hash"]}};
  const std::string_view body = line.substr(0, line.size() - kSealLength);
  if (line.substr(body.size()) != fmt::format("{}{}\"}}", kHashKey, sha256(std::string(body) + '}'))) {
    result.error = "it was edited: its hash does not match";
  }
  return result;
}

Path head_file(const Path& folder) { return folder / "head"; }

// Of one length, so that it is overwritten in place, within one disk sector.
std::string encode_head(const Link& link) {
  return fmt::format("{:<127}\n", to_text({{"seq", link.seq}, {"hash", link.hash}}));
}

std::optional<Link> read_head(const Path& folder) {
  const std::string text = std::filesystem::exists(head_file(folder)) ? read_file(head_file(folder)) : "";
  if (text.empty()) return std::nullopt;
  const Json json = try_parse_json(text);
  if (!has(json, "seq", "hash")) throw Error("{} is damaged", head_file(folder).string());
  return Link{json["seq"], json["hash"]};
}

}  // namespace eigenwatch
