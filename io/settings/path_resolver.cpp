#include "io/settings/path_resolver.h"

#include <cstdlib>

#include "core/error.h"

namespace eigenwatch {
namespace {

constexpr std::string_view kCredential = "credential:";

const char* credentials_folder() {
  return std::getenv("CREDENTIALS_DIRECTORY");  // NOLINT(concurrency-mt-unsafe): nothing sets variables
}

}  // namespace

Path PathResolver::locate(const std::string& name) const {
  if (!name.starts_with(kCredential)) return (folder / name).lexically_normal();
  return credentials_folder() == nullptr ? Path(name)
                                         : Path(credentials_folder()) / name.substr(kCredential.size());
}

std::optional<Path> PathResolver::path(ConfigSection& section, const std::string& key) const {
  const std::optional<std::string> name = section.text(key);
  return name ? std::optional(locate(*name)) : std::nullopt;
}

std::string PathResolver::secret(const ConfigSection& section, const std::string& key,
                                 const std::string& name,
                                 const std::function<std::string(const Path&)>& read) const {
  const bool out_of_reach = name.starts_with(kCredential) && credentials_folder() == nullptr;
  if (secrets == Secrets::kSkip || (out_of_reach && secrets == Secrets::kCheck)) return {};
  if (out_of_reach) section.refuse(key, "names a credential, but systemd passed none; see LoadCredential=");
  try {
    return read(locate(name));
  } catch (const Error& error) {
    section.refuse(key, fmt::format("is unusable: {}", error.what()));
  }
}

std::optional<std::string> PathResolver::secret(ConfigSection& section, const std::string& key,
                                                const std::function<std::string(const Path&)>& read) const {
  const std::optional<std::string> name = section.text(key);
  return name ? std::optional(secret(section, key, *name, read)) : std::nullopt;
}

}  // namespace eigenwatch
