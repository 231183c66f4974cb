#pragma once

#include <optional>
#include <set>
#include <string>
#include <variant>
#include <vector>

#include "core/time.h"
#include "io/file.h"

// The settings of what the daemon listens on and connects to.
namespace eigenwatch {

// One end of a connection holds the list of who may connect. The other knows that end's public key.
struct CurveSettings {
  std::string secret_key;
  std::set<std::string> allowed;
  std::string server_key;

  bool operator==(const CurveSettings&) const = default;
};

struct ZmqSettings {
  std::string socket;  // pull, sub or pub
  bool bind = true;
  std::string endpoint;
  std::optional<CurveSettings> curve;

  bool operator==(const ZmqSettings&) const = default;
};

struct MqttSettings {
  std::string host = "127.0.0.1";
  int port = 1883;
  std::string client_id;
  std::optional<std::string> username;
  std::optional<std::string> password;
  bool tls = false;
  std::optional<Path> ca_file;  // by default the system's authorities
  std::optional<Path> cert_file;
  std::optional<Path> key_file;

  bool operator==(const MqttSettings&) const = default;
};

struct NatsSettings {
  std::vector<std::string> servers;  // "nats://host:port"
  std::string name = "eigenwatch";   // with which its subjects, streams and buckets begin
  std::optional<int> replicas;
  Duration keep = std::chrono::days(1);  // of readings
  std::optional<std::string> username;
  std::optional<std::string> password;
  std::optional<std::string> token;
  std::optional<Path> credentials_file;
  bool tls = false;
  std::optional<Path> ca_file;
  std::optional<Path> cert_file;
  std::optional<Path> key_file;

  bool operator==(const NatsSettings&) const = default;
};

// "nats://host:port" from that, "host:port" or "host". Null for anything else.
std::optional<std::string> nats_server_in(std::string_view text);

struct WebhookSettings {
  bool is_alertmanager = false;
  std::string origin;  // "https://host:port"
  std::string path;    // with any query
  std::string name;    // for messages and metrics, with nothing secret in it
  std::optional<std::string> token;
  std::optional<Path> ca_file;
  Duration hold = std::chrono::minutes(1);  // the least time that an alert fires in Alertmanager

  bool operator==(const WebhookSettings&) const = default;
};

using Transport = std::variant<ZmqSettings, MqttSettings, NatsSettings, WebhookSettings>;

// Its address, for messages and metrics.
std::string address_of(const Transport& transport);

std::string host_name();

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
  std::optional<std::string> token;  // without which nothing can be read
  std::vector<std::string> names;    // by which browsers may call this machine

  bool operator==(const HttpSettings&) const = default;
};

}  // namespace eigenwatch
