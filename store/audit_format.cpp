#include "store/audit_format.h"

#include <charconv>

#include "core/error.h"
#include "io/digest.h"

namespace eigenwatch {
namespace {

constexpr std::size_t kDigits = 64;

// Takes `key` and the number after it off the front of `text`.
std::optional<std::uint64_t> take_number(std::string_view& text, std::string_view key) {
  std::uint64_t number = 0;
  if (!text.starts_with(key)) return std::nullopt;
  const auto [end, error] = std::from_chars(text.begin() + key.size(), text.end(), number);
  text = {end, text.end()};
  return error == std::errc() ? std::optional(number) : std::nullopt;
}

// Takes the last member off `text` if it is a digest under `opening`, and returns the digest.
std::string_view take_digest(std::string_view& text, std::string_view opening) {
  const std::size_t length = opening.size() + kDigits + 1;
  if (text.size() < length || !text.substr(text.size() - length).starts_with(opening) || text.back() != '"')
    return {};
  const std::string_view digest = text.substr(text.size() - kDigits - 1, kDigits);
  text.remove_suffix(length);
  return digest;
}

std::string closed(std::string_view members) { return std::string(members) + '}'; }

std::string head_mac(const ChainPosition& link, const std::string& key) {
  return hmac_sha256(key, fmt::format("head {} {}", link.seq, link.hash));
}

}  // namespace

std::string seal(std::string_view record, ChainPosition& last, const AuditKey& key) {
  std::string line = fmt::format(R"({{"seq":{},"format":{},{},"prev":"{}")", last.seq + 1, kAuditFormat,
                                 record.substr(1, record.size() - 2), last.hash);
  if (key) line += fmt::format(R"(,"mac":"{}")", hmac_sha256(*key, closed(line)));
  last = {last.seq + 1, sha256(closed(line))};
  return line + R"(,"hash":")" + last.hash + "\"}\n";
}

// The members that seal a line stand at its two ends, and the hash vouches for all between.
ParsedAuditRecord unseal(std::string_view line) {
  std::string_view front = line;
  const std::optional<std::uint64_t> seq = take_number(front, R"({"seq":)");
  const std::optional<std::uint64_t> format = take_number(front, R"(,"format":)");
  if (seq && format > kAuditFormat)
    return {.error = "it is of a newer format than this eigenwatch reads; install a newer eigenwatch",
            .is_newer = true};

  std::string_view back = line.substr(0, line.ends_with('}') ? line.size() - 1 : 0);
  const std::string_view hash = take_digest(back, R"(,"hash":")");
  const std::string_view hashed_part = back;
  ParsedAuditRecord result{.mac = take_digest(back, R"(,"mac":")")};
  result.signed_part = back;
  const std::string_view previous = take_digest(back, R"(,"prev":")");
  constexpr std::string_view kType = R"(,"type":")";
  if (!seq || !format || hash.empty() || previous.empty() || !front.starts_with(kType))
    return {.error = "it is not an audit record"};
  result.type = front.substr(kType.size(), front.find('"', kType.size()) - kType.size());
  result.previous = {*seq - 1, std::string(previous)};
  result.link = {*seq, std::string(hash)};
  if (hash != sha256(closed(hashed_part))) result.error = "it was edited: its hash does not match";
  return result;
}

bool ParsedAuditRecord::is_signed_by(const std::string& key) const {
  return secrets_match(mac, hmac_sha256(key, closed(signed_part)));
}

bool AuditHead::is_signed_by(const std::string& key) const { return secrets_match(mac, head_mac(link, key)); }

Path head_file(const Path& folder) { return folder / "head"; }

// Of one length, so that it is overwritten in place, within one disk sector.
std::string encode_head(const ChainPosition& link, const AuditKey& key) {
  Json head{{"seq", link.seq}, {"hash", link.hash}};
  if (key) head["mac"] = head_mac(link, *key);
  return fmt::format("{:<255}\n", to_text(head));
}

std::optional<AuditHead> read_head(const Path& folder) {
  const std::string text = std::filesystem::exists(head_file(folder)) ? read_file(head_file(folder)) : "";
  if (text.empty()) return std::nullopt;
  Json json = try_parse_json(text);
  if (!json.is_object() || !json["seq"].is_number_unsigned() || !json["hash"].is_string())
    throw Error("{} is damaged", head_file(folder).string());
  return AuditHead{{json["seq"], json["hash"]}, json["mac"].is_string() ? json["mac"] : ""};
}

}  // namespace eigenwatch
