#include "ingest/history/text_file.h"

#include <archive.h>
#include <simdjson.h>
#include <unicode/ucnv.h>
#include <unistd.h>
#include <zlib.h>

#include <algorithm>
#include <array>
#include <memory>
#include <vector>

#include "core/error.h"

namespace eigenwatch {
namespace {

constexpr std::size_t kBlockBytes = 1 << 18;

// `read` fills a buffer and returns how much it put there, or 0 at the end.
template <typename Read>
File spool(Read read) {
  File spooled = File::temporary();
  std::vector<char> buffer(kBlockBytes);
  while (const std::size_t count = read(std::span(buffer))) spooled.write({buffer.data(), count});
  return spooled;
}

// libarchive does not check a gzip file's checksum, and zlib does.
File gunzip(const File& file, const std::string& name) {
  const std::unique_ptr<gzFile_s, decltype(&gzclose)> stream(gzdopen(dup(file.descriptor()), "rb"), gzclose);
  return spool([&](std::span<char> buffer) -> std::size_t {
    const int count = gzread(stream.get(), buffer.data(), buffer.size());
    int status = Z_OK;
    gzerror(stream.get(), &status);
    if (status != Z_OK) throw Error("{} is a damaged or cut-off gzip file", name);
    return count;
  });
}

File unpack(File file, const std::string& name) {
  if (file.size() == 0) return file;
  const std::unique_ptr<archive, decltype(&archive_read_free)> packed(archive_read_new(), archive_read_free);
  archive_read_support_filter_gzip(packed.get());
  archive_read_support_filter_zstd(packed.get());
  archive_read_support_filter_xz(packed.get());
  archive_read_support_filter_bzip2(packed.get());
  archive_read_support_format_raw(packed.get());
  archive_read_support_format_empty(packed.get());
  const auto damaged = [&] { return Error("{} is a damaged or cut-off compressed file", name); };
  lseek(file.descriptor(), 0, SEEK_SET);
  if (archive_read_open_fd(packed.get(), file.descriptor(), 1 << 16) != ARCHIVE_OK) throw damaged();
  const int filter = archive_filter_code(packed.get(), 0);
  if (filter == ARCHIVE_FILTER_NONE) return file;
  if (filter == ARCHIVE_FILTER_GZIP) {
    lseek(file.descriptor(), 0, SEEK_SET);
    return gunzip(file, name);
  }
  archive_entry* entry = nullptr;
  if (archive_read_next_header(packed.get(), &entry) != ARCHIVE_OK) throw damaged();
  return spool([&](std::span<char> buffer) -> std::size_t {
    const la_ssize_t count = archive_read_data(packed.get(), buffer.data(), buffer.size());
    if (count < 0) throw damaged();
    return count;
  });
}

File to_utf8(const TextFile& text, const std::string& encoding) {
  UErrorCode status = U_ZERO_ERROR;
  const icu::LocalUConverterPointer from(ucnv_open(encoding.c_str(), &status));
  const icu::LocalUConverterPointer to(ucnv_open("UTF-8", &status));
  if (U_FAILURE(status) != 0)
    throw Error("--encoding {} is not a known encoding; try utf-16le or windows-1251", encoding);
  std::array<UChar, 1024> pivot{};
  UChar* pivot_from = pivot.data();
  UChar* pivot_to = pivot.data();
  std::uint64_t offset = text.begin;
  return spool([&](std::span<char> buffer) -> std::size_t {
    const std::string block = text.read(offset, buffer.size() / 4);
    offset += block.size();
    const char* source = block.data();
    char* target = buffer.data();
    ucnv_convertEx(to.getAlias(), from.getAlias(), &target, buffer.data() + buffer.size(), &source,
                   source + block.size(), pivot.data(), &pivot_from, &pivot_to, pivot.data() + pivot.size(),
                   0, block.empty() ? 1 : 0, &status);
    if (U_FAILURE(status) != 0) throw Error("{} is not valid {}", text.name, encoding);
    return target - buffer.data();
  });
}

}  // namespace

TextFile::TextFile(const Path& path, const std::optional<std::string>& encoding) : file(File::open(path)) {
  name = file.name();
  if (!file.is_regular()) file = spool([&](std::span<char> buffer) { return file.read(buffer); });
  file = unpack(std::move(file), name);
  end = file.size();

  std::string head = read(0, kBlockBytes);
  UErrorCode status = U_ZERO_ERROR;
  int mark_length = 0;
  const char* marked =
      ucnv_detectUnicodeSignature(head.data(), static_cast<int>(head.size()), &mark_length, &status);
  begin = mark_length;
  if (head.size() == kBlockBytes) head.resize(head.find_last_of(" ,;\t\n") + 1);
  const std::string used = marked != nullptr
                               ? marked
                               : encoding.value_or(simdjson::validate_utf8(head) ? "UTF-8" : "windows-1252");
  if (ucnv_compareNames(used.c_str(), "UTF-8") != 0) {
    file = to_utf8(*this, used);
    begin = 0;
    end = file.size();
  }
}

std::string TextFile::read(std::uint64_t offset, std::size_t most) const {
  std::string text(std::min<std::uint64_t>(most, end - std::min(offset, end)), '\0');
  if (file.read_at(offset, text) < text.size()) throw Error("{} was cut short while it was being read", name);
  return text;
}

}  // namespace eigenwatch
