#pragma once

#include <optional>
#include <set>
#include <string>

#include "transport/base/connection_parser.h"
#include "transport/base/settings.h"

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

  [[nodiscard]] std::string address() const { return endpoint; }
  bool operator==(const ZmqSettings&) const = default;
};

InputSettings parse_zmq_input(ConfigSection& section, ConnectionParser& parser);
OutputSettings parse_zmq_output(ConfigSection& section, ConnectionParser& parser);

}  // namespace eigenwatch
