#include "store/unlogged_events.h"

#include <fmt/core.h>

#include <algorithm>
#include <fstream>
#include <sstream>

#include "io/digest.h"

namespace eigenwatch {
namespace {

// With the asset's hash in place of its name.
std::string file_name_of(const PublishedEvent& event) {
  return fmt::format("{},{},{},{},{},{},{},{}", event.sequence, event.asset_sequence, event.id, event.asset,
                     name_of(event.change), name_of(event.cause), name_of(event.severity),
                     event.onset.time_since_epoch().count());
}

std::optional<PublishedEvent> event_in_name(std::string name) {
  std::ranges::replace(name, ',', ' ');
  PublishedEvent event;
  std::string change;
  std::string cause;
  std::string severity;
  Duration::rep onset = 0;
  std::istringstream fields(name);
  fields >> event.sequence >> event.asset_sequence >> event.id >> event.asset >> change >> cause >>
      severity >> onset;
  if (!fields) return std::nullopt;
  event.change = from_name<Change>(change).value_or(event.change);
  event.cause = from_name<Cause>(cause).value_or(event.cause);
  event.severity = from_name<Severity>(severity).value_or(event.severity);
  event.onset = Time(Duration(onset));
  return event;
}

const std::string& key_of(const PublishedEvent& event) {
  return event.change == Change::kCleared ? event.asset : event.id;
}

}  // namespace

UnloggedEvents::UnloggedEvents(const Path& state_dir) : folder_(state_dir / "unlogged") {
  std::error_code ignored;
  std::filesystem::create_directory(folder_, ignored);  // now, as a folder needs room on the disk
  std::filesystem::permissions(folder_, std::filesystem::perms::owner_all, ignored);
  for (const auto& entry : std::filesystem::directory_iterator(folder_, ignored)) {
    const std::string name = entry.path().filename();
    if (const std::optional<PublishedEvent> event = event_in_name(name)) files_[key_of(*event)] = name;
  }
}

void UnloggedEvents::note(const PublishedEvent& event) {
  PublishedEvent hashed = event;
  hashed.asset = file_name_for(event.asset);
  const std::string name = file_name_of(hashed);
  // Renaming needs even less of the disk than creating does.
  std::error_code ignored;
  for (const std::string& replaced : {event.id, key_of(hashed)}) {
    if (const auto old = files_.extract(replaced))
      std::filesystem::rename(folder_ / old.mapped(), folder_ / name, ignored);
  }
  const std::ofstream file(folder_ / name, std::ios::app);
  files_[key_of(hashed)] = name;
}

void UnloggedEvents::forget() {
  std::error_code ignored;
  for (const auto& [key, name] : std::exchange(files_, {})) std::filesystem::remove(folder_ / name, ignored);
}

std::vector<PublishedEvent> UnloggedEvents::events(const std::vector<std::string>& names) const {
  if (files_.empty()) return {};
  std::map<std::string, std::string> by_hash;
  for (const std::string& name : names) by_hash[file_name_for(name)] = name;
  std::vector<PublishedEvent> result;
  for (const auto& [key, name] : files_) {
    if (std::optional<PublishedEvent> event = event_in_name(name)) {
      event->asset = by_hash[event->asset];
      result.push_back(std::move(*event));
    }
  }
  std::ranges::sort(result, {}, &PublishedEvent::sequence);
  return result;
}

}  // namespace eigenwatch
