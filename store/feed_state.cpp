#include "store/feed_state.h"

#include "store/checksummed_file.h"
#include "store/fields.h"

namespace eigenwatch::stored {

// For a member whose fields are listed beside its own format.
template <typename Member>
void foreign(auto& field, std::string_view key, Member& member, Member (*member_in)(const Json&)) {
  if constexpr (std::remove_reference_t<decltype(field)>::kReading) {
    require(field.json.contains(key), key);
    member = member_in(field.json[std::string(key)]);
  } else {
    field.json[std::string(key)] = to_json(member);
  }
}

void describe(auto& field, LeaseRecord& lease_record) {
  field("holder", lease_record.owner);
  field("stamp", lease_record.stamp);
  field("sequence", lease_record.position.sequence);
  field("stored", lease_record.position.stored);
  field("state", lease_record.state);
  field("parts", lease_record.parts);
}

void describe(auto& field, FeedState::Asset& asset) {
  if (field.kReading && field.json.contains("checkpoint")) asset.checkpoint = Checkpoint();
  if (asset.checkpoint) foreign(field, "checkpoint", *asset.checkpoint, checkpoint_in);
  foreign(field, "lineage", asset.lineage, lineage_in);
  field("last_seq", asset.last_seq);
  field("last_seq_time", asset.last_seq_time);
}

void describe(auto& field, FeedState& state) {
  field("assets", state.assets);
  foreign(field, "ledger", state.alert_index, alert_index_in);
  field("batch", state.batch);
  field("outbox", state.outbox);
}

}  // namespace eigenwatch::stored

namespace eigenwatch {
namespace {

constexpr std::string_view kFeedKind = "eigenwatch feed";

template <typename Stored>
Stored read_from(const Json& json, const std::string& source) {
  Stored value;
  try {
    stored::read(json, value);
  } catch (const Error& error) {
    throw Error("{} is damaged: {}", source, error.what());
  }
  return value;
}

}  // namespace

std::string encode_lease_record(const LeaseRecord& lease_record) {
  Json json{{"format", kClusterFormat}};
  json.update(stored::write(lease_record));
  return to_text(json);
}

LeaseRecord decode_lease_record(std::string_view text, const std::string& source) {
  Json json = try_parse_json(text);
  if (json.is_object() && json["format"].is_number() && json["format"] > kClusterFormat) {
    throw NewerFormat(
        "{} is of format {}, and this eigenwatch reads only up to format {}; install a newer eigenwatch",
        source, to_text(json["format"]), kClusterFormat);
  }
  return read_from<LeaseRecord>(json, source);
}

std::string encode_feed_state(const FeedState& state) { return seal_state(kFeedKind, stored::write(state)); }

FeedState decode_feed_state(std::string_view bytes, const std::string& source) {
  return read_from<FeedState>(unseal_state(bytes, kFeedKind, source), source);
}

}  // namespace eigenwatch
