#pragma once

#include <functional>
#include <vector>

#include "io/clock.h"
#include "store/alert_index.h"

namespace eigenwatch {

// The name under which a daemon that has received nothing at all reports that.
constexpr const char* kAllInputs = "all inputs";

// Turns what happens into audit records. The derived class decides where they go.
class AuditRecorder {
 public:
  explicit AuditRecorder(const Clock& clock) : clock_(clock) {}
  virtual ~AuditRecorder() = default;

  void record_event(Event event, ResumeState resume);

  // Raises one of the daemon's own alerts, on an asset or an input, and returns its id.
  std::string raise(ResumeState resume, const std::string& subject, Time onset, std::string summary);

  // These clear open alerts for a reason that no sample gives.
  void clear(const std::string& subject, const std::string& id, std::string reason);
  void clear_monitor_alerts(const std::string& asset, std::string reason);
  void clear_all_except(const std::vector<std::string>& assets, std::vector<std::string> inputs);

  // These records are not published.
  void record(std::string_view type, const Json& fields);
  void record_action(const Action& action, const std::string& summary);
  void record_refused_checkpoint(const std::string& asset, std::string_view cause);

  // For a record that is already complete.
  void append(Json record);

  // For a message that goes to the outputs alone.
  virtual void publish(std::string topic, std::string payload) = 0;

 protected:
  // Gives records, from the alert index as all earlier records have left it.
  using Entry = std::function<std::vector<Json>(const AlertIndex&)>;

  virtual void submit(Entry entry, std::size_t bytes) = 0;

  [[nodiscard]] const Clock& clock() const { return clock_; }

 private:
  void clear_if(std::string subject, std::function<bool(const AlertIndex::OpenAlert&)> is_chosen,
                std::string reason);

  const Clock& clock_;
};

// The audit record that clears an alert, given its last event.
Json clearing_record(PublishedEvent last, Time now, std::string reason, const ResumeState& resume = {});

}  // namespace eigenwatch
