#include "io/settings/secret.h"

#include "core/error.h"
#include "io/user_text.h"

namespace eigenwatch {

std::string read_secret(const Path& path, std::size_t least) {
  constexpr std::string_view kByteOrderMark = "\xef\xbb\xbf";
  std::string secret = read_file(path);
  if (secret.starts_with(kByteOrderMark)) secret.erase(0, kByteOrderMark.size());
  secret.resize(std::min(secret.find_first_of("\r\n"), secret.size()));
  if (secret.size() < least) {
    throw Error("{} must hold {} characters or more on its first line; `eigenwatch keygen secret` makes them",
                path.string(), least);
  }
  return secret;
}

std::string read_curve_key(const Path& path) {
  std::string key(trim(read_secret(path, 0)));
  const auto is_z85 = [](char c) {
    return is_digit(c) || is_letter(c) ||
           std::string_view(".-:+=^!/*?&<>()[]{}@%$#").find(c) != std::string_view::npos;
  };
  if (key.size() != 40 || !std::ranges::all_of(key, is_z85))
    throw Error("{} contains no CURVE key; `eigenwatch keygen curve` makes one", path.string());
  return key;
}

}  // namespace eigenwatch
