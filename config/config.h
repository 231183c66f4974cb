#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "core/resampling.h"
#include "core/train/options.h"
#include "io/file.h"
#include "io/settings/path_resolver.h"
#include "store/audit_log.h"
#include "transport/base/settings.h"
#include "transport/nats/nats_settings.h"

// The daemon's settings, as docs/configuration.md lists them.
namespace eigenwatch {

struct LearnSettings {
  std::size_t samples = 1000;
  FitOptions options;
  std::optional<Duration> period;
  Resampling resampling = Resampling::kMean;
  std::string terms;  // those of these settings that decide which samples are gathered, as text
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
  std::string feed;  // in a fleet: the subject that its readings come on
  std::optional<Duration> max_age;
  std::optional<Duration> silence;
  bool publish_values = false;
  AdaptSettings adapt;
};

struct RecordSettings {
  std::uint64_t file_bytes = std::uint64_t{100} << 20;
  std::size_t files = 10;

  bool operator==(const RecordSettings&) const = default;
};

struct HttpSettings {
  std::string host;
  int port = 0;
  std::optional<std::string> token;  // without which nothing can be read
  std::vector<std::string> names;    // by which browsers may call this machine

  bool operator==(const HttpSettings&) const = default;
};

struct Config {
  Path file;
  std::string hash;
  Path state_dir;
  std::vector<InputSettings> inputs;
  std::vector<OutputSettings> outputs;
  std::optional<HttpSettings> http;
  std::optional<RecordSettings> record;
  AuditSettings audit;
  Duration checkpoint_every = std::chrono::seconds(10);
  std::vector<AssetSettings> assets;

  // Null unless its input is JetStream, which makes the daemon one of a cluster.
  [[nodiscard]] const NatsSettings* cluster() const { return inputs.front().transport.as<NatsSettings>(); }
};

// Throws an Error that names the key and the rule. Paths in `text` are relative to `folder`.
Config parse_config(std::string_view text, const std::string& source, const Path& folder,
                    Secrets secrets = Secrets::kRead);

Config load_config(const Path& path, Secrets secrets = Secrets::kRead);

// Reads only the state folder, so that a mistake elsewhere in the file does not hide a running daemon.
Path load_state_dir(const Path& path);

}  // namespace eigenwatch
