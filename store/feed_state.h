#pragma once

#include <map>

#include "store/alert_index.h"
#include "store/checkpoint.h"
#include "store/model_store.h"

// What a cluster stores for one feed. docs/formats.md gives the layout.
namespace eigenwatch {

constexpr int kClusterFormat = 1;

// The last reading whose effects are stored.
struct StreamPosition {
  std::uint64_t sequence = 0;
  Time stored;
};

// The one entry that says who may write for a feed, and which stored state is current.
struct LeaseRecord {
  std::string owner;  // empty if there is none
  std::string stamp;  // new with each write
  StreamPosition position;
  std::string state;  // the prefix of its parts' keys; empty if there is none
  std::size_t parts = 0;
};

std::string encode_lease_record(const LeaseRecord& lease_record);

// Throws a NewerFormat, or an Error that names `source` if it is damaged.
LeaseRecord decode_lease_record(std::string_view text, const std::string& source);

// The feed's assets after the same reading.
struct FeedState {
  struct Asset {
    std::optional<Checkpoint> checkpoint;
    Lineage lineage;
    std::optional<std::uint64_t> last_seq;  // of its messages, and the time that came with that
    Time last_seq_time;
  };

  std::map<std::string, Asset> assets;
  AlertIndex alert_index;

  // The records since the state before. The feed's owner publishes them to the event stream.
  std::string batch;
  std::vector<Json> outbox;
};

std::string encode_feed_state(const FeedState& state);

// Throws as decode_lease_record does.
FeedState decode_feed_state(std::string_view bytes, const std::string& source);

}  // namespace eigenwatch
