#pragma once

#include <mutex>

#include "daemon/events/audit_recorder.h"
#include "daemon/pipeline/input_batch.h"

namespace eigenwatch {

// Keeps an alert open on each input whose broker refuses a subscription. Only problem() is thread-safe.
class RefusalAlerts {
 public:
  RefusalAlerts(AuditRecorder& recorder, const Clock& clock) : recorder_(recorder), clock_(clock) {}

  // Takes over the alerts that were open before the start.
  void restore(const AlertIndex& alerts, const std::vector<std::string>& inputs);

  void update(const InputRefusals& refusals);

  // Call with the inputs' addresses when they have changed. The pipeline clears the alerts of the others.
  void keep_only(const std::vector<std::string>& inputs);

  // Empty unless something is refused.
  [[nodiscard]] std::string problem() const;

 private:
  AuditRecorder& recorder_;
  const Clock& clock_;
  std::map<std::string, std::string> alerts_;  // their ids, by address
  mutable std::mutex mutex_;
  std::string problem_;
};

}  // namespace eigenwatch
