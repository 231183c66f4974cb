#pragma once

#include <string>
#include <string_view>

#include "io/file.h"

// Hashes and secrets, in hexadecimal.
namespace eigenwatch {

std::string sha256(std::string_view bytes);
std::string sha256(const File& file);
std::string hmac_sha256(std::string_view key, std::string_view bytes);

// Names come from users, so they are hashed rather than put into a path.
inline std::string file_name_for(std::string_view name) { return sha256(name).substr(0, 32); }

// 256 random bits.
std::string random_secret();

// Compares in constant time, so that timing does not reveal a secret.
bool secrets_match(std::string_view one, std::string_view other);

}  // namespace eigenwatch
