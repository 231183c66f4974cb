#pragma once

#include <string>
#include <string_view>

#include "transport/nats/nats_client.h"

// What eigenwatch keeps in JetStream, as docs/scaling.md lays it out.
namespace eigenwatch {

// A name as one token of a subject or a key.
std::string nats_token(std::string_view name);

struct NatsNames {
  std::string name;

  [[nodiscard]] std::string readings_stream() const { return name + "_readings"; }
  [[nodiscard]] std::string readings(std::string_view token) const {
    return fmt::format("{}.readings.{}", name, token);
  }
  [[nodiscard]] std::string events_stream() const { return name + "_events"; }
  [[nodiscard]] std::string events(std::string_view type, std::string_view asset) const {
    return fmt::format("{}.events.{}.{}", name, type, nats_token(asset));
  }
  [[nodiscard]] std::string state_bucket() const { return name + "_state"; }
  [[nodiscard]] std::string daemons_bucket() const { return name + "_daemons"; }

  // Of a topic such as values/ASSET/validated.
  [[nodiscard]] std::string values(std::string_view topic) const;

  void ensure_readings(NatsClient& link, Duration keep) const {
    link.ensure_stream(readings_stream(), readings("*"), keep);
  }
  void ensure_events(NatsClient& link) const { link.ensure_stream(events_stream(), name + ".events.>", {}); }
};

// A key-value bucket is a stream with a subject for each key.
inline std::string stream_of_bucket(const std::string& bucket) { return "KV_" + bucket; }
inline std::string subject_of_key(const std::string& bucket, std::string_view key) {
  return fmt::format("$KV.{}.{}", bucket, key);
}

}  // namespace eigenwatch
