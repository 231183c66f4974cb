#pragma once

#include <optional>
#include <string_view>

#include "io/file.h"
#include "io/json.h"

// The wrapping of every checkpoint, as docs/formats.md lays it out: a line of JSON with its kind, format and
// checksum, and then CBOR.
namespace eigenwatch {

constexpr int kCheckpointFormat = 2;

std::string seal_state(std::string_view kind, const Json& content);

// Throws a NewerFormat, or an Error that names `source` if it is damaged.
Json unseal_state(std::string_view text, std::string_view kind, const std::string& source);

// Returns its size. A `durable` one survives a power cut, and any other a crash.
std::size_t write_sealed(const Path& path, std::string_view kind, const Json& content, bool durable);

// Null if there is no such file. Throws a NewerFormat, or an Error if it is damaged.
std::optional<Json> read_sealed(const Path& path, std::string_view kind);

}  // namespace eigenwatch
