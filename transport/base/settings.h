#pragma once

#include <any>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "ingest/decode/mapping.h"

namespace eigenwatch {

class Input;
class Output;

// The settings of one connection, of any transport's own type. That type has == and address().
class TransportSettings {
 public:
  template <typename Settings>
  static TransportSettings of(Settings settings) {
    TransportSettings result;
    result.address_ = settings.address();
    result.value_ = std::move(settings);
    result.equal_ = [](const TransportSettings& own, const TransportSettings& other) {
      return other.as<Settings>() != nullptr && *own.as<Settings>() == *other.as<Settings>();
    };
    return result;
  }

  // Null if they are of another transport.
  template <typename Settings>
  [[nodiscard]] const Settings* as() const {
    return std::any_cast<Settings>(&value_);
  }

  // For messages and metrics, with nothing secret in it.
  [[nodiscard]] const std::string& address() const { return address_; }

  bool operator==(const TransportSettings& other) const { return equal_(*this, other); }

 private:
  TransportSettings() = default;

  std::any value_;
  std::string address_;
  bool (*equal_)(const TransportSettings&, const TransportSettings&) = nullptr;
};

// What the daemon passes to any connection that it opens.
struct OpenOptions {
  bool is_persistent = true;         // a broker is to keep messages while the daemon is away
  std::function<void()> on_refusal;  // called, on another thread, for each peer whose key is not allowed
};

// `open` throws an Error for settings that cannot work, such as a port that is in use.
struct InputSettings {
  TransportSettings transport;
  std::vector<std::string> topics;
  std::optional<std::string> asset;  // for messages that name none
  std::function<std::unique_ptr<Input>(const OpenOptions&)> open;
  Mapping mapping;
  std::vector<std::string> own_topics;  // the prefixes under which this daemon itself publishes
};

struct OutputSettings {
  TransportSettings transport;
  std::string topic_prefix;
  std::function<std::unique_ptr<Output>(const OpenOptions&)> open;
};

}  // namespace eigenwatch
