#include "daemon/metrics.h"

#include <prometheus/registry.h>
#include <prometheus/text_serializer.h>

#include "core/version.h"

namespace eigenwatch {

struct Metrics::Families {
  using Counters = prometheus::Family<prometheus::Counter>;
  using Gauges = prometheus::Family<prometheus::Gauge>;

  prometheus::Registry registry;

  Counters& counters(const std::string& name, const std::string& help) {
    return prometheus::BuildCounter().Name("eigenwatch_" + name + "_total").Help(help).Register(registry);
  }
  Gauges& gauges(const std::string& name, const std::string& help) {
    return prometheus::BuildGauge().Name("eigenwatch_" + name).Help(help).Register(registry);
  }

  Counters& messages = counters("messages", "Messages received.");
  Counters& rejected = counters("messages_rejected", "Messages, or parts of a batch, that were skipped.");
  Counters& unmatched = counters("readings_unmatched", "Readings of tags that no asset has.");
  Counters& samples = counters("samples", "Samples scored, or learnt from.");
  Counters& anomalous =
      counters("samples_anomalous", "Samples past the limit, or with a sensor held to be faulty.");
  Counters& events = counters("alert_events", "Alert events published.");
  Counters& unpublished = counters("publish_failures", "Messages that an output is known to have dropped.");
  Counters& audit_records = counters("audit_records", "Records written to the audit log.");
  Gauges& audit_backlog =
      gauges("audit_backlog", "Records that wait because the audit log cannot be written.");
  Gauges& score = gauges("score", "The last sample's score; above 1 is past the limit.");
  Gauges& alerts = gauges("alerts_standing", "Alerts that stand.");
  Gauges& last_sample = gauges("last_sample_timestamp_seconds", "The last sample's own time.");
  Gauges& learning = gauges("learning", "1 while the asset gathers data for its first model.");
  Gauges& drift_angle = gauges("candidate_angle_degrees",
                               "How far the candidate's subspace has turned from the approved model's.");
  Gauges& drift_shift = gauges("candidate_shift_ratio",
                               "The candidate's largest shift of a sensor, where 1 would raise an alert.");
  Gauges& build = gauges("build_info", "The version that is running.");
};

Metrics::Metrics() : families_(std::make_unique<Families>()) {
  families_->build.Add({{"version", std::string(kVersion)}}).Set(1);
  for (std::size_t reason = 0; reason < kNames<Rejection>.size(); ++reason)
    rejected(static_cast<Rejection>(reason));
  unmatched();
}

Metrics::~Metrics() = default;

AssetMetrics Metrics::asset(const std::string& name) {
  const prometheus::Labels labels{{"asset", name}};
  Families& all = *families_;
  return {all.samples.Add(labels),     all.anomalous.Add(labels),   all.score.Add(labels),
          all.alerts.Add(labels),      all.last_sample.Add(labels), all.learning.Add(labels),
          all.drift_angle.Add(labels), all.drift_shift.Add(labels)};
}

prometheus::Counter& Metrics::messages(const std::string& input) {
  return families_->messages.Add({{"input", input}});
}

prometheus::Counter& Metrics::rejected(Rejection reason) {
  return families_->rejected.Add({{"reason", std::string(name_of(reason))}});
}

prometheus::Counter& Metrics::unmatched() { return families_->unmatched.Add({}); }

prometheus::Counter& Metrics::events(const Event& event) {
  return families_->events.Add({{"asset", event.asset},
                                {"event", std::string(name_of(event.change))},
                                {"cause", std::string(name_of(event.cause))}});
}

prometheus::Counter& Metrics::unpublished(const std::string& output) {
  return families_->unpublished.Add({{"output", output}});
}

prometheus::Counter& Metrics::audit_records() { return families_->audit_records.Add({}); }

prometheus::Gauge& Metrics::audit_backlog() { return families_->audit_backlog.Add({}); }

std::string Metrics::expose() const {
  return prometheus::TextSerializer().Serialize(families_->registry.Collect());
}

}  // namespace eigenwatch
