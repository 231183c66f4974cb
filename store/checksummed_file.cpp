#include "store/checksummed_file.h"

#include "core/error.h"
#include "io/digest.h"

namespace eigenwatch {

std::string seal_state(std::string_view kind, const Json& content) {
  std::string body;
  Json::to_cbor(content, body);
  return body.insert(
      0, to_text({{"kind", kind}, {"format", kCheckpointFormat}, {"sha256", sha256(body)}}) + '\n');
}

Json unseal_state(std::string_view text, std::string_view kind, const std::string& source) {
  const std::size_t line = text.find('\n');
  const std::string_view body = text.substr(line + 1);
  Json header = try_parse_json(text.substr(0, line));
  if (!header.is_object() || header["kind"] != kind || !header["format"].is_number_unsigned())
    throw Error("{} is damaged: it is no {}", source, kind);
  if (header["format"] > kCheckpointFormat) {
    throw NewerFormat(
        "{} is a checkpoint of format {}, and this eigenwatch reads only up to format {}; install a newer "
        "eigenwatch",
        source, to_text(header["format"]), kCheckpointFormat);
  }
  if (header["sha256"] != sha256(body)) throw Error("{} is damaged: its checksum does not match", source);
  return Json::from_cbor(body, true, false);
}

std::size_t write_sealed(const Path& path, std::string_view kind, const Json& content, bool durable) {
  const std::string text = seal_state(kind, content);
  make_private_folder(path.parent_path());
  OutputFile output(path, kPrivateFile);
  output.write(text);
  output.commit(durable);
  return text.size();
}

std::optional<Json> read_sealed(const Path& path, std::string_view kind) {
  if (!std::filesystem::exists(path)) return std::nullopt;
  return unseal_state(read_file(path), kind, path.string());
}

}  // namespace eigenwatch
