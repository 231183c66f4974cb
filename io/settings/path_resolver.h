#pragma once

#include <functional>

#include "io/file.h"
#include "io/settings/config_section.h"

namespace eigenwatch {

enum class Secrets {
  kRead,
  kCheck,  // read, except for the credentials that systemd gives only to the service
  kSkip,   // for a replay, which opens no connections
};

// Finds the files that a config names.
struct PathResolver {
  Path folder;
  Secrets secrets = Secrets::kRead;

  // Relative to the folder, or as "credential:NAME" one that systemd passes.
  [[nodiscard]] Path locate(const std::string& name) const;
  std::optional<Path> path(ConfigSection& section, const std::string& key) const;

  // What `read` makes of the file `name`, or nothing if secrets are left unread. A failure names `key`.
  std::string secret(const ConfigSection& section, const std::string& key, const std::string& name,
                     const std::function<std::string(const Path&)>& read) const;

  // Of the file that `key` names, if it names one.
  std::optional<std::string> secret(ConfigSection& section, const std::string& key,
                                    const std::function<std::string(const Path&)>& read) const;
};

}  // namespace eigenwatch
