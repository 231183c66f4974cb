#pragma once

#include <optional>
#include <set>
#include <string>
#include <string_view>

#include "io/settings/path_resolver.h"

namespace eigenwatch {

struct HostAndPort {
  std::string host;
  int port = 0;  // 0 asks for any free one
};

// Null unless the text is "host:port", where the port may be *.
std::optional<HostAndPort> split_address(std::string_view address);

std::string host_name();

// How to log in to a broker.
struct Login {
  std::optional<std::string> username;
  std::optional<std::string> password;
  bool tls = false;
  std::optional<Path> ca_file;  // by default the system's authorities
  std::optional<Path> cert_file;
  std::optional<Path> key_file;

  bool operator==(const Login&) const = default;
};

// What the transports share in reading their parts of a config. Each call throws an Error that names the key.
class ConnectionParser {
 public:
  ConnectionParser(const PathResolver& paths, Path state_dir, bool is_network_trusted)
      : paths_(paths), state_dir_(std::move(state_dir)), is_network_trusted_(is_network_trusted) {}

  [[nodiscard]] const PathResolver& paths() const { return paths_; }

  [[nodiscard]] const Path& state_dir() const { return state_dir_; }

  Login login(ConfigSection& section) const;

  // The first line of the file that `key` names, if it names one.
  std::optional<std::string> password(ConfigSection& section, const std::string& key) const;

  // The same, for a secret that must be too long to guess.
  std::optional<std::string> token(ConfigSection& section, const std::string& key) const;

  // The file that `key` names, checked here as the library that reads it would not say what is wrong.
  std::optional<Path> readable_file(ConfigSection& section, const std::string& key) const;

  // Call for a listener without authentication. It may be open beyond this machine only on a trusted network.
  void require_local(const ConfigSection& section, const std::string& key, const std::string& host,
                     std::string_view remedy) const;

  // The same at each start, so that a broker keeps what arrives while the daemon is down.
  std::string next_client_id(std::string_view role);

  // The client ids that the config's connections so far have been given.
  std::set<std::string> taken_client_ids;

 private:
  const PathResolver& paths_;
  Path state_dir_;
  bool is_network_trusted_;
  int clients_ = 0;
};

}  // namespace eigenwatch
