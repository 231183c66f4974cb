#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "core/resampling.h"
#include "core/train/options.h"
#include "io/file.h"

// The daemon's settings, as docs/configuration.md lists them.
namespace eigenwatch {

struct ZmqSettings {
  std::string socket;  // pull, sub or pub
  bool bind = true;
  std::string endpoint;
};

struct MqttSettings {
  std::string host = "127.0.0.1";
  int port = 1883;
  std::string client_id;
  std::optional<std::string> username;
  std::optional<Path> password_file;
  bool tls = false;
  std::optional<Path> ca_file;  // by default the system's authorities
  std::optional<Path> cert_file;
  std::optional<Path> key_file;
};

using Transport = std::variant<ZmqSettings, MqttSettings>;

// Its address, for messages and metrics.
std::string address_of(const Transport& transport);

struct InputSettings {
  Transport transport;
  std::vector<std::string> topics;
  std::optional<std::string> asset;  // for messages that name none
};

struct OutputSettings {
  Transport transport;
  std::string topic_prefix;
};

struct HttpSettings {
  std::string host;
  int port = 0;
};

struct LearnSettings {
  std::size_t samples = 1000;
  FitOptions options;
  std::optional<Duration> period;
  Resampling resampling = Resampling::kMean;
};

struct AdaptSettings {
  std::size_t samples = 2000;                 // folded into the candidate at a time; 0 for no candidate
  Duration every = std::chrono::minutes(10);  // and no more often than this
  bool auto_promote = false;
};

struct AssetSettings {
  std::string name;
  std::optional<Path> model;  // or else `learn`
  std::optional<LearnSettings> learn;
  std::map<std::string, std::string> tags;  // a gateway's name for each sensor
  std::optional<std::string> tag_prefix;
  std::optional<Duration> max_age;
  std::optional<Duration> silence;
  bool publish_values = false;
  AdaptSettings adapt;
};

struct RecordSettings {
  std::uint64_t file_bytes = std::uint64_t{100} << 20;
  std::size_t files = 10;
};

struct Config {
  std::string hash;
  Path state_dir;
  std::vector<InputSettings> inputs;
  std::vector<OutputSettings> outputs;
  std::optional<HttpSettings> http;
  std::optional<RecordSettings> record;
  std::vector<AssetSettings> assets;
};

// Throws an Error that names the key and the rule. Paths in `text` are relative to `folder`.
Config parse_config(std::string_view text, const std::string& source, const Path& folder);

Config load_config(const Path& path);

}  // namespace eigenwatch
