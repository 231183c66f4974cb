#pragma once

#include <map>
#include <string>
#include <vector>

#include "io/file.h"
#include "store/published_event.h"

namespace eigenwatch {

// Remembers the events that were published while the audit log could not be written, so that a restart
// neither repeats their numbers nor forgets to clear their alerts. All is kept in the names of empty files,
// as a full disk usually still allows those. Failures are ignored: nothing more could be done about them.
class UnloggedEvents {
 public:
  // Reads what the last run left.
  explicit UnloggedEvents(const Path& state_dir);

  void note(const PublishedEvent& event);

  // Call once the audit log has caught up.
  void forget();

  // The last event of each alert that was left open, and each asset's last clear, without their text or
  // suspects. An asset's name is recognised among `names`, and is empty otherwise.
  [[nodiscard]] std::vector<PublishedEvent> events(const std::vector<std::string>& names) const;

 private:
  Path folder_;
  std::map<std::string, std::string> files_;  // by alert id, or for a clear by its asset's hash
};

}  // namespace eigenwatch
