#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "core/alert/event.h"
#include "io/json.h"

namespace eigenwatch {

// An alert event as receivers get it, with its figures rounded. docs/formats.md lists the fields.
struct PublishedEvent {
  Change change = Change::kRaised;
  std::string id;
  std::string asset;
  Time time;
  Time onset;
  Cause cause = Cause::kData;
  Severity severity = Severity::kWarning;
  std::vector<Suspect> suspects;
  double score = 0;
  std::optional<std::string> model;  // its short hash
  bool provisional = false;
  std::string summary;
  std::uint64_t sequence = 0;  // 0 until it is numbered
  std::uint64_t asset_sequence = 0;
  bool is_shelved = false;
  std::string daemon;      // in a cluster
  bool is_durable = true;  // false if it goes out before the audit log has it

  [[nodiscard]] std::string topic() const { return "alerts/" + asset + "/" + std::string(name_of(cause)); }
};

Json to_json(const PublishedEvent& event);

// From an event's JSON or its audit record. Throws an Error if that is neither.
PublishedEvent published_event_in(const Json& json);

}  // namespace eigenwatch
