#include "ingest/decode/sparkplug_decoder.h"

#include <fmt/core.h>
#include <sparkplug.pb.h>

#include <algorithm>
#include <map>
#include <unordered_map>

#include "core/size_limits.h"
#include "ingest/value.h"
#include "io/user_text.h"

namespace eigenwatch {
namespace {

constexpr std::chrono::seconds kBetweenRebirths(30);
constexpr std::size_t kMostRememberedBytes = 64 << 20;
constexpr std::size_t kBytesPerName = 128;

enum Datatype : std::uint32_t { kInt8 = 1, kInt16 = 2, kInt32 = 3, kInt64 = 4, kBoolean = 11 };

// spBv1.0/GROUP/TYPE/NODE/DEVICE. Any other topic is taken as data from a node without births.
struct SparkplugTopic {
  std::string_view group;
  std::string_view type = "NDATA";
  std::string_view node;
  std::string_view device;

  explicit SparkplugTopic(std::string_view topic) {
    if (!topic.starts_with(kSparkplugNamespace)) return;
    topic.remove_prefix(kSparkplugNamespace.size());
    for (std::string_view* part : {&group, &type, &node, &device}) *part = take_level(topic);
  }

  [[nodiscard]] bool is(std::string_view kind) const {
    return (type.starts_with('N') || type.starts_with('D')) && type.substr(1) == kind;
  }
};

std::optional<Time> time_from_milliseconds(bool is_given, std::uint64_t count) {
  if (!is_given || count == 0 || count > 8'800'000'000'000) return std::nullopt;
  return Time(std::chrono::milliseconds(count));
}

bool has_good_quality(const sparkplug::Metric& metric, const QualityCodes& codes) {
  const sparkplug::PropertySet& properties = metric.properties();
  for (int i = 0; i < std::min(properties.keys_size(), properties.values_size()); ++i) {
    if (properties.keys(i) == "Quality" && properties.values(i).has_int_value())
      return is_good_quality(properties.values(i).int_value(), codes);
  }
  return true;
}

// Signed integers are sent in unsigned fields, so only the datatype tells their sign.
double metric_value(const sparkplug::Metric& metric, std::uint32_t datatype) {
  if (metric.is_null()) return kNoValue;
  if (metric.has_double_value()) return metric.double_value();
  if (metric.has_float_value()) return metric.float_value();
  if (metric.has_boolean_value()) return metric.boolean_value() ? 1 : 0;
  if (metric.has_string_value()) return parse_value(trim(metric.string_value())).value_or(kNoValue);
  if (!metric.has_int_value() && !metric.has_long_value()) return kNoValue;
  const std::uint64_t bits = metric.has_int_value() ? metric.int_value() : metric.long_value();
  switch (datatype) {
    case kInt8:
      return static_cast<std::int8_t>(bits);
    case kInt16:
      return static_cast<std::int16_t>(bits);
    case kInt32:
      return static_cast<std::int32_t>(bits);
    case kInt64:
      return static_cast<double>(static_cast<std::int64_t>(bits));
    default:
      return static_cast<double>(bits);
  }
}

bool is_housekeeping(std::string_view name) {
  return name == "bdSeq" || name.starts_with("Node Control/") || name.starts_with("Device Control/");
}

// The number that ties a node's death to its birth.
std::optional<double> session_number(const sparkplug::Payload& payload) {
  for (const sparkplug::Metric& metric : payload.metrics()) {
    if (metric.name() == "bdSeq") return metric_value(metric, 0);
  }
  return std::nullopt;
}

}  // namespace

class SparkplugDecoder::Reader {
 public:
  Reader(const Mapping& mapping, const Clock& clock)
      : codes_(mapping.codes.value_or(QualityCodes())),
        requests_rebirth_(mapping.requests_rebirth),
        clock_(clock) {}

  Message& decode(std::string_view bytes, std::string_view topic_text) {
    message_.clear();
    const SparkplugTopic topic(topic_text);
    if (topic.group == "STATE" || !(topic.is("BIRTH") || topic.is("DATA") || topic.is("DEATH")))
      return message_;
    if (bytes.size() > kMaxMessageBytes) return message_.reject(Rejection::kTooLarge);
    if (!payload_.ParseFromArray(bytes.data(), static_cast<int>(bytes.size())))
      return message_.reject(Rejection::kBadShape);
    if (remembered_bytes_ > kMostRememberedBytes) {
      nodes_.clear();
      remembered_bytes_ = 0;
    }
    Node& node = remember(nodes_, fmt::format("{}/{}", topic.group, topic.node));
    if (topic.type == "NDEATH") return read_node_death(node);
    if (topic.type == "NBIRTH") {
      node.devices.clear();
      node.sequence.reset();
      node.session = session_number(payload_);
    }
    if (!topic.node.empty() && !follow_sequence(node, topic)) return message_.reject(Rejection::kRepeated);
    Device& device = remember(node.devices, topic.device);
    device.topic = topic_text;
    if (topic.is("DEATH")) {
      add_death(node, device);
    } else {
      read_metrics(node, device, topic);
    }
    return message_;
  }

 private:
  // A node's own metrics are those of the device with no name.
  struct Device {
    std::string topic;
    bool is_born = false;
    std::map<std::string, std::uint32_t, std::less<>> datatypes;  // by tag
    std::unordered_map<std::uint64_t, std::string> aliases;
  };
  struct Node {
    std::map<std::string, Device, std::less<>> devices;
    std::optional<double> session;
    std::optional<std::uint64_t> sequence;
    std::optional<Time> newest;  // by its own clock
    SteadyTime newest_arrival;
    std::optional<SteadyTime> rebirth_requested;
  };
  struct TimedReading {
    std::optional<Time> time;
    TagReading reading;
  };

  template <typename Value>
  Value& remember(std::map<std::string, Value, std::less<>>& map, std::string_view name) {
    if (const auto found = map.find(name); found != map.end()) return found->second;
    remembered_bytes_ += kBytesPerName + sizeof(Value) + name.size();
    return map[std::string(name)];
  }

  // Returns false for a message that the broker has repeated.
  bool follow_sequence(Node& node, const SparkplugTopic& topic) {
    if (!payload_.has_seq()) return true;
    const std::optional<std::uint64_t> last = std::exchange(node.sequence, payload_.seq());
    if (last == payload_.seq()) return false;
    if (last && (*last + 1) % 256 != payload_.seq() % 256) {
      message_.reject(Rejection::kSequenceGap);
      request_rebirth(node, topic);  // a change that was lost would otherwise stay unknown
    }
    return true;
  }

  void request_rebirth(Node& node, const SparkplugTopic& topic) {
    const SteadyTime now = clock_.steady();
    if (!requests_rebirth_ || topic.node.empty() ||
        (node.rebirth_requested && now - *node.rebirth_requested < kBetweenRebirths))
      return;
    node.rebirth_requested = now;
    sparkplug::Payload command;
    command.set_timestamp(clock_.wall().time_since_epoch() / std::chrono::milliseconds(1));
    sparkplug::Metric& metric = *command.add_metrics();
    metric.set_name("Node Control/Rebirth");
    metric.set_datatype(kBoolean);
    metric.set_boolean_value(true);
    message_.reply = {fmt::format("{}{}/NCMD/{}", kSparkplugNamespace, topic.group, topic.node),
                      command.SerializeAsString()};
  }

  Message& read_node_death(Node& node) {
    // A broker may publish the will of an old connection after the birth of the next.
    const std::optional<double> session = session_number(payload_);
    if (session && node.session && session != node.session) return message_;
    for (auto& [name, device] : node.devices) add_death(node, device);
    node.sequence.reset();
    return message_;
  }

  // A will is stamped when the node connects, so a death's time is worked out from the node's last data.
  void add_death(const Node& node, Device& device) {
    ReadingGroup group{.first = message_.readings.size(), .topic = device.topic};
    if (node.newest) group.time = *node.newest + (clock_.steady() - node.newest_arrival) + Duration(1);
    for (const auto& [tag, datatype] : device.datatypes) message_.readings.push_back({tag, kBadQuality});
    group.count = device.datatypes.size();
    if (group.count > 0) message_.groups.push_back(group);
    device.is_born = false;
  }

  void read_metrics(Node& node, Device& device, const SparkplugTopic& topic) {
    const bool is_birth = topic.is("BIRTH");
    if (is_birth) device = {device.topic, true};
    if (!device.is_born) request_rebirth(node, topic);
    timed_.clear();
    has_unknown_alias_ = false;
    const std::optional<Time> sent = time_from_milliseconds(payload_.has_timestamp(), payload_.timestamp());
    for (const sparkplug::Metric& metric : payload_.metrics())
      read_metric(metric, "", sent, is_birth, device);
    if (has_unknown_alias_) {
      message_.reject(Rejection::kUnknownAlias);
      request_rebirth(node, topic);
    }
    // Stored history comes one metric after another.
    std::ranges::stable_sort(timed_, {}, &TimedReading::time);
    for (const auto& [time, reading] : timed_) message_.add({.time = time}, reading);
    if (!timed_.empty() && timed_.back().time > node.newest) {
      node.newest = timed_.back().time;
      node.newest_arrival = clock_.steady();
    }
  }

  void read_metric(const sparkplug::Metric& metric, std::string_view path, std::optional<Time> time,
                   bool is_birth, Device& device) {
    std::string_view tag = metric.name();
    if (tag.empty()) {
      const auto known = device.aliases.find(metric.alias());
      has_unknown_alias_ |= known == device.aliases.end();
      if (known == device.aliases.end()) return;
      tag = message_.keep(known->second);
    } else if (!path.empty()) {
      tag = message_.keep(fmt::format("{}/{}", path, tag));
    }
    if (tag.size() > kMaxNameBytes) return;
    if (is_birth && metric.has_alias()) {
      device.aliases[metric.alias()] = tag;
      remembered_bytes_ += kBytesPerName + tag.size();
    }
    if (is_housekeeping(tag)) return;
    // A birth gives present values, although each is stamped with the time of its last change.
    const std::optional<Time> own = time_from_milliseconds(metric.has_timestamp(), metric.timestamp());
    if (own && (!is_birth || !time || metric.is_historical())) time = own;
    if (metric.has_template_value()) {
      if (metric.template_value().is_definition()) return;
      for (const sparkplug::Metric& member : metric.template_value().metrics())
        read_metric(member, tag, time, is_birth, device);
      return;
    }
    std::uint32_t& datatype = remember(device.datatypes, tag);
    if (metric.has_datatype()) datatype = metric.datatype();
    timed_.push_back(
        {time, {tag, has_good_quality(metric, codes_) ? metric_value(metric, datatype) : kBadQuality}});
  }

  QualityCodes codes_;
  bool requests_rebirth_;
  const Clock& clock_;
  std::map<std::string, Node, std::less<>> nodes_;  // by group and node
  std::size_t remembered_bytes_ = 0;                // since they were last all forgotten

  sparkplug::Payload payload_;
  std::vector<TimedReading> timed_;
  bool has_unknown_alias_ = false;
  Message message_;
};

SparkplugDecoder::SparkplugDecoder(const Mapping& mapping, const Clock& clock)
    : reader_(std::make_unique<Reader>(mapping, clock)) {}
SparkplugDecoder::~SparkplugDecoder() = default;

Message& SparkplugDecoder::decode(std::string_view payload, std::string_view topic) {
  return reader_->decode(payload, topic);
}

}  // namespace eigenwatch
