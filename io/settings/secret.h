#pragma once

#include <string>

#include "io/file.h"

// Passwords, tokens and keys. The config only ever names their files, and no message may quote one.
namespace eigenwatch {

// A token or an audit key must not be guessable.
constexpr std::size_t kLeastSecretLength = 16;

// The file's first line. Throws an Error if it is shorter than `least`.
std::string read_secret(const Path& path, std::size_t least = kLeastSecretLength);

// A CURVE key, public or secret. Throws an Error if the file holds none.
std::string read_curve_key(const Path& path);

}  // namespace eigenwatch
