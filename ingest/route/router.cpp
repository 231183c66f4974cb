#include "ingest/route/router.h"

#include <algorithm>
#include <utility>

#include "core/size_limits.h"

namespace eigenwatch {
namespace {

constexpr std::size_t kMostMatchedBytes = 32 << 20;
constexpr std::size_t kMostUnmatchedBytes = 4 << 20;
constexpr std::size_t kBytesPerEntry = 100;
constexpr std::size_t kLongestTag = 4 * kMaxNameBytes;
constexpr std::string_view kSeparators = "/.";

}  // namespace

void Router::configure(std::vector<TagRules> rules) {
  std::vector<Asset> before = std::exchange(assets_, {});
  const StringMap<std::size_t> places = std::exchange(by_name_, {});
  for (TagRules& one : rules) {
    const auto known = places.find(one.asset);
    by_name_[one.asset] = assets_.size();
    Asset& asset = assets_.emplace_back(known == places.end() ? Asset() : std::move(before[known->second]));
    asset.rules = std::move(one);
    asset.resolved.clear();
  }
  owners_.clear();
}

std::optional<std::size_t> Router::find_asset(std::string_view name) const {
  const auto found = by_name_.find(name);
  return found == by_name_.end() ? std::nullopt : std::optional(found->second);
}

std::optional<std::size_t> Router::asset_in(std::string_view path) const {
  if (path.empty()) return std::nullopt;
  std::optional<std::size_t> found = find_asset(path);
  for (std::size_t start = 0; !found && start < path.size();) {
    const std::size_t end = std::min(path.find_first_of(kSeparators, start), path.size());
    found = find_asset(path.substr(start, end - start));
    start = end + 1;
  }
  return found;
}

// The sensor's name, if the config or the tag itself says that the tag is this asset's. A matching last
// part alone is not enough: Line2.TI-101 is not Line1's TI-101.
std::optional<std::string_view> Router::claimed_name(const Asset& asset, std::string_view tag) {
  const TagRules& rules = asset.rules;
  if (const auto mapped = rules.tags.find(std::string(tag)); mapped != rules.tags.end())
    return mapped->second;
  if (rules.prefix && tag.starts_with(*rules.prefix)) return tag.substr(rules.prefix->size());
  const auto is_separator = [&](std::size_t at) {
    return at < tag.size() && kSeparators.find(tag[at]) != std::string_view::npos;
  };
  for (std::size_t at = tag.find(rules.asset); at != std::string_view::npos;
       at = tag.find(rules.asset, at + 1)) {
    if ((at == 0 || is_separator(at - 1)) && is_separator(at + rules.asset.size()))
      return tag.substr(at + rules.asset.size() + 1);
  }
  return std::nullopt;
}

void Router::expect(std::size_t asset, const std::vector<std::string>& sensors, bool open,
                    RoutedReadings& routed) {
  Asset& table = assets_[asset];
  for (const std::string& name : sensors) {
    const auto known = table.by_name.find(name);
    if (known != table.by_name.end() && table.slots[known->second] == name) continue;
    table.by_name[name] = table.slots.size();
    table.by_name.emplace(folded(name), table.slots.size());
    table.slots.push_back(name);
    routed.new_slots.emplace_back(asset, name);
  }
  table.open = open;
  table.resolved.clear();
  owners_.clear();
}

Router::Slot Router::slot_named(std::size_t asset, std::string_view name, RoutedReadings& routed) {
  Asset& table = assets_[asset];
  auto found = table.by_name.find(name);
  if (found == table.by_name.end()) found = table.by_name.find(folded(name));
  if (found != table.by_name.end()) return found->second;
  if (!table.open || table.slots.size() >= kMaxSensors || name.empty() || name.size() > kMaxNameBytes ||
      printable(name) != name) {
    return std::nullopt;
  }
  expect(asset, {std::string(name)}, true, routed);
  return table.slots.size() - 1;
}

// Resets a learning asset's slots once they are full of stray names that keep its real sensors out.
void Router::note_no_room(std::size_t asset, RoutedReadings& routed) {
  constexpr std::int64_t kMostRejectedGroups = 20;
  Asset& table = assets_[asset];
  if (!table.open || table.slots.size() < kMaxSensors || --table.slots_credit > -kMostRejectedGroups) return;
  // Readings that are on their way use the old slots.
  const auto is_of_asset = [&](const auto& slot) { return slot.first == asset; };
  if (std::ranges::any_of(routed.new_slots, is_of_asset) ||
      std::ranges::count(routed.batch.entries, asset, &Batch::Entry::source) > 0)
    return;
  table = {.rules = std::move(table.rules), .open = true};
  owners_.clear();
  routed.new_slots.emplace_back(asset, "");
}

// Bounds the tag caches. Matched and unmatched tags have separate budgets, so a flood of unknown tags evicts
// only those.
void Router::make_room(std::string_view tag, bool matched) {
  std::size_t& bytes = matched ? matched_bytes_ : unmatched_bytes_;
  bytes += kBytesPerEntry + std::min(tag.size(), kLongestTag);
  if (bytes <= (matched ? kMostMatchedBytes : kMostUnmatchedBytes)) return;
  bytes = 0;
  std::erase_if(owners_, [&](const auto& entry) { return entry.second.empty() != matched; });
  for (Asset& asset : assets_)
    std::erase_if(asset.resolved, [&](const auto& entry) { return entry.second.has_value() == matched; });
}

Router::Slot Router::resolve(std::size_t asset, std::string_view tag, RoutedReadings& routed) {
  Asset& table = assets_[asset];
  if (const auto known = table.resolved.find(tag); known != table.resolved.end()) return known->second;
  if (tag.size() > kLongestTag) return std::nullopt;
  const bool exact = table.by_name.contains(tag) && !table.rules.tags.contains(std::string(tag));
  const Slot slot = slot_named(asset, exact ? tag : claimed_name(table, tag).value_or(tag), routed);
  make_room(tag, slot.has_value());
  return table.resolved[std::string(tag)] = slot;
}

const std::vector<Router::Target>& Router::owners(std::string_view tag, RoutedReadings& routed) {
  if (const auto known = owners_.find(tag); known != owners_.end()) return known->second;
  std::vector<Target> claimed;
  std::vector<Target> named;
  const std::string plain = folded(tag.substr(0, kLongestTag));
  for (std::size_t asset = 0; asset < assets_.size() && tag.size() <= kLongestTag; ++asset) {
    const Asset& table = assets_[asset];
    const bool claims = claimed_name(table, tag).has_value();
    // If the only asset is still learning, it accepts any plain name, unless its config lists its tags or a
    // prefix.
    const bool accepts_any_name = table.open && assets_.size() == 1 && !table.rules.prefix &&
                                  table.rules.tags.empty() &&
                                  tag.find_first_of(kSeparators) == std::string_view::npos;
    if (!claims && !accepts_any_name && !table.by_name.contains(plain)) continue;
    if (const Slot slot = resolve(asset, tag, routed)) (claims ? claimed : named).push_back({asset, *slot});
  }
  // A plain name that several assets have goes to none of them.
  if (claimed.empty() && named.size() == 1) claimed = named;
  make_room(tag, !claimed.empty());
  return owners_[std::string(tag.substr(0, kLongestTag + 1))] = std::move(claimed);
}

void Router::deliver(std::size_t asset, const ReadingGroup& group, Time time,
                     std::span<const std::pair<std::size_t, double>> values, RoutedReadings& routed) {
  Asset& table = assets_[asset];
  // A sender that restarts counts from the beginning again, with newer times.
  if (group.sequence && group.sequence <= table.mark.sequence && time <= table.mark.newest)
    return routed.reject(Rejection::kRepeated);
  if (group.sequence) table.mark = {group.sequence, time};
  ++table.slots_credit;
  const auto [first, last] = std::ranges::minmax(values, {}, &std::pair<std::size_t, double>::first);
  const std::span<double> row = routed.batch.add(time, asset, first.first, last.first + 1 - first.first);
  for (const auto& [slot, value] : values) row[slot - first.first] = value;
}

void Router::route_to(std::size_t asset, const ReadingGroup& group, std::span<const TagReading> readings,
                      Time time, RoutedReadings& routed) {
  const Asset& table = assets_[asset];
  values_.clear();
  std::size_t next = 0;  // sensors mostly come in the model's order
  for (const auto& [tag, value] : readings) {
    const bool in_order = next < table.slots.size() && table.slots[next] == tag && table.rules.tags.empty();
    Slot slot =
        in_order
            ? next
            : resolve(asset,
                      group.tag_is_topic && !claimed_name(table, tag) ? tag.substr(tag.rfind('/') + 1) : tag,
                      routed);
    if (on_match)
      on_match({table.rules.asset, {tag, value}, slot ? &table.slots[*slot] : nullptr, group.time});
    if (!slot) {
      ++routed.unmatched;
      continue;
    }
    values_.emplace_back(*slot, value);
    next = *slot + 1;
  }
  if (!values_.empty()) return deliver(asset, group, time, values_, routed);
  routed.reject(Rejection::kUnknownSensors);
  note_no_room(asset, routed);
}

void Router::route_by_tag(const ReadingGroup& group, std::span<const TagReading> readings, Time time,
                          RoutedReadings& routed) {
  std::vector<std::size_t> reached;
  std::string joined;
  for (const auto& [tag, value] : readings) {
    // If the message names an unknown asset, its readings are looked up as "asset.tag".
    const std::string_view full =
        group.asset.empty() ? tag : joined.assign(group.asset).append(".").append(tag);
    const std::vector<Target>& targets = owners(full, routed);
    for (const auto& [asset, slot] : targets) {
      if (assets_[asset].pending.empty()) reached.push_back(asset);
      assets_[asset].pending.emplace_back(slot, value);
      if (on_match)
        on_match({assets_[asset].rules.asset, {full, value}, &assets_[asset].slots[slot], group.time});
    }
    if (targets.empty() && on_match) on_match({"", {full, value}, nullptr, group.time});
    routed.unmatched += targets.empty() ? 1 : 0;
  }
  if (reached.empty())
    routed.reject(group.asset.empty() ? Rejection::kUnknownSensors : Rejection::kUnknownAsset);
  std::ranges::sort(reached);
  for (const std::size_t asset : reached) {
    deliver(asset, group, time, assets_[asset].pending, routed);
    assets_[asset].pending.clear();
  }
}

void Router::route(const Message& message, const Origin& origin, RoutedReadings& routed) {
  for (const Rejection reason : message.rejections) routed.reject(reason);
  for (const ReadingGroup& group : message.groups) {
    const bool is_as_before = last_named_ < assets_.size() && assets_[last_named_].rules.asset == group.asset;
    std::optional<std::size_t> asset = is_as_before ? last_named_
                                       : group.asset.empty()
                                           ? asset_in(group.topic.empty() ? origin.topic : group.topic)
                                           : find_asset(group.asset);
    last_named_ = asset.value_or(0);
    if (!asset && group.asset.empty()) asset = origin.asset;
    const Time time = group.time.value_or(origin.received);
    if (asset) {
      route_to(*asset, group, message.readings_of(group), time, routed);
    } else {
      route_by_tag(group, message.readings_of(group), time, routed);
    }
    if (on_group) on_group();
  }
}

}  // namespace eigenwatch
