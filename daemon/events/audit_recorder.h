#pragma once

#include <functional>
#include <vector>

#include "daemon/events/action.h"
#include "store/alert_index.h"

namespace eigenwatch {

// Turns what happens into audit records. Where those go is up to the derived class.
class AuditRecorder {
 public:
  virtual ~AuditRecorder() = default;

  void record_event(Event event, ResumeState resume_state);

  // Raises one of the daemon's own alerts, and returns its id.
  std::string raise(ResumeState daemon_alert, const std::string& subject, Time onset, std::string summary);

  // Clears the standing alerts that `chooses` picks, for a reason that no sample gives.
  void close(std::function<bool(const std::string& subject, const AlertIndex::OpenAlert&)> chooses,
             std::string summary);
  void close(const std::string& subject, const std::string& id, std::string summary);

  // Clears the alerts of all but these assets, and of all but these inputs.
  void close_orphans(const std::vector<std::string>& assets, std::vector<std::string> inputs);

  // These are no events.
  void record(std::string_view type, const Json& fields);
  void record_action(const Action& action, const std::string& summary);

  // One that is complete.
  void enter(Json record);

  // For the outputs alone.
  virtual void publish(std::string topic, std::string payload) = 0;

 protected:
  // Gives records, from the alert index as all earlier ones have left it.
  using Entry = std::function<std::vector<Json>(const AlertIndex&)>;

  virtual void submit(Entry entry, std::size_t bytes) = 0;
};

}  // namespace eigenwatch
