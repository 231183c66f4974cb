#include "daemon/base/metrics.h"

#include <prometheus/registry.h>
#include <prometheus/text_serializer.h>

#include <mutex>
#include <utility>

#include "core/alert/event.h"
#include "core/version.h"

namespace eigenwatch {
namespace {

struct Series {
  std::string name;
  std::vector<std::string> labels;
  std::string help;
};

std::map<CounterId, Series> counters() {
  return {
      {CounterId::kMessages, {"messages", {"input"}, "Messages received."}},
      {CounterId::kRejected,
       {"messages_rejected", {"reason"}, "Messages, or parts of a batch, that were skipped."}},
      {CounterId::kUnmatched, {"readings_unmatched", {}, "Readings of tags that no asset has."}},
      {CounterId::kDisconnections,
       {"disconnections", {"input"}, "ZeroMQ connections that ended, or were cut for a huge frame."}},
      {CounterId::kRefusedConnections,
       {"connections_refused", {}, "Connections whose CURVE key is not allowed."}},
      {CounterId::kSamples, {"samples", {"asset"}, "Samples scored, or learnt from."}},
      {CounterId::kAnomalous,
       {"samples_anomalous", {"asset"}, "Samples past the limit, or with a sensor under alert."}},
      {CounterId::kEvents, {"alert_events", {"asset", "event", "cause"}, "Alert events published."}},
      {CounterId::kUnpublished,
       {"publish_failures", {"output"}, "Times that an output is known to have dropped a message."}},
      {CounterId::kAuditRecords, {"audit_records", {}, "Records written to the audit log."}},
      {CounterId::kAuditLost,
       {"audit_records_lost", {}, "Records dropped while the audit log could not be written."}},
      {CounterId::kCheckpoints, {"checkpoints", {}, "Checkpoints written."}},
      {CounterId::kWriteFailures,
       {"write_failures",
        {"kind"},
        "Checkpoints, models, alerts' trends and batches of the recording that could not be written."}},
      {CounterId::kStalled,
       {"stalled_seconds", {"stage"}, "Time spent waiting for room in this stage's queue."}},
      {CounterId::kMoves,
       {"feed_moves", {"kind"}, "Feeds that this daemon of a fleet has taken, handed on or lost."}},
      {CounterId::kReloads, {"reloads", {"result"}, "Reloads of the config."}},
      {CounterId::kLogLinesDropped,
       {"journal_lines_dropped",
        {},
        "Lines of the daemon log that were dropped because standard error was too slow."}},
  };
}

std::map<GaugeId, Series> gauges() {
  return {
      {GaugeId::kQueue, {"queue_fullness_ratio", {"stage"}, "How full this stage's queue is."}},
      {GaugeId::kAuditBacklog,
       {"audit_backlog", {}, "Records that wait because the audit log cannot be written."}},
      {GaugeId::kAuditDegraded, {"audit_degraded", {}, "1 while the audit log cannot be written."}},
      {GaugeId::kAuditWait, {"audit_wait_seconds", {}, "How long the write in progress has taken."}},
      {GaugeId::kSequence, {"event_sequence", {}, "The number of the last event."}},
      {GaugeId::kOutputBacklog,
       {"output_backlog", {"output"}, "Events that the receiver has yet to confirm."}},
      {GaugeId::kScore, {"score", {"asset"}, "The last sample's score; above 1 is past the limit."}},
      {GaugeId::kAlerts, {"alerts_standing", {"asset"}, "Open alerts."}},
      {GaugeId::kPeak, {"score_peak", {"asset"}, "The highest score since the last scrape."}},
      {GaugeId::kUnanswered,
       {"alerts_unanswered",
        {"asset", "severity"},
        "Open alerts that are neither acknowledged nor shelved."}},
      {GaugeId::kSensors, {"sensors", {"asset"}, "Sensors that the model in service watches."}},
      {GaugeId::kSensorFault,
       {"sensor_fault", {"asset", "sensor", "fault"}, "1 for each sensor that is excluded as faulty."}},
      {GaugeId::kSensorsMaintained,
       {"sensors_in_maintenance", {"asset"}, "Sensors that are out for maintenance."}},
      {GaugeId::kMaintenance, {"maintenance", {"asset"}, "1 while the whole asset is out for maintenance."}},
      {GaugeId::kModelTime,
       {"model_timestamp_seconds",
        {"asset"},
        "The end of the data that the model in service learnt from, or 0."}},
      {GaugeId::kLastSample, {"last_sample_timestamp_seconds", {"asset"}, "The last sample's own time."}},
      {GaugeId::kLearning, {"learning", {"asset"}, "1 while the asset gathers data for its first model."}},
      {GaugeId::kDamaged,
       {"model_damaged", {"asset"}, "1 while the asset's model cannot be used, and only raw checks apply."}},
      {GaugeId::kDriftAngle,
       {"candidate_angle_degrees",
        {"asset"},
        "How far the candidate's subspace has turned from the approved model's."}},
      {GaugeId::kDriftShift,
       {"candidate_shift_ratio",
        {"asset"},
        "The candidate's largest shift of a sensor, where 1 would raise an alert."}},
      {GaugeId::kAssetOwned, {"asset_held", {"asset"}, "1 for each asset of a fleet that this daemon owns."}},
      {GaugeId::kClusterDaemons,
       {"fleet_daemons", {"fleet"}, "The daemons present; 0 while this one cannot use JetStream."}},
      {GaugeId::kClusterAssets,
       {"fleet_assets", {"fleet"}, "The assets in the config, whichever daemons own them."}},
      {GaugeId::kClusterBacklog,
       {"fleet_backlog", {"fleet"}, "Messages that wait in the stream for this daemon."}},
      {GaugeId::kBuild, {"build_info", {"version"}, "The version that is running."}},
  };
}

}  // namespace

template <typename Metric>
struct LabelledFamily {
  prometheus::Family<Metric>& family;
  std::vector<std::string> keys;

  Metric& with(const Metrics::Labels& values) {
    prometheus::Labels labels;
    for (std::size_t i = 0; i < keys.size(); ++i) labels[keys[i]] = values.at(i);
    return family.Add(labels);
  }

  void forget_asset(const std::string& name) {
    if (keys == std::vector<std::string>{"asset"}) family.Remove(&with({name}));
  }
};

struct Metrics::Families {
  prometheus::Registry registry;
  std::map<CounterId, LabelledFamily<prometheus::Counter>> counters;
  std::map<GaugeId, LabelledFamily<prometheus::Gauge>> gauges;
  prometheus::Histogram* latency = nullptr;

  std::mutex mutex;  // for these:
  std::map<std::string, std::atomic<float>> peaks;
  std::map<GaugeId, Values> replaced;
};

Metrics::Metrics() : families_(std::make_unique<Families>()) {
  const auto enter = [&](auto builder, const Series& series, std::string_view suffix, auto which,
                         auto& table) {
    auto& family = builder.Name("eigenwatch_" + series.name + std::string(suffix))
                       .Help(series.help)
                       .Register(families_->registry);
    table.insert({which, {family, series.labels}});
    if (series.labels.empty()) family.Add({});
  };
  for (const auto& [which, series] : counters())
    enter(prometheus::BuildCounter(), series, "_total", which, families_->counters);
  for (const auto& [which, series] : gauges())
    enter(prometheus::BuildGauge(), series, "", which, families_->gauges);
  families_->latency =
      &prometheus::BuildHistogram()
           .Name("eigenwatch_latency_seconds")
           .Help("From taking a batch's first message off its input to having scored its last.")
           .Register(families_->registry)
           .Add({}, prometheus::Histogram::BucketBoundaries{1e-4, 2.5e-4, 5e-4, 1e-3, 2.5e-3, 0.01, 0.05,
                                                            0.25, 1, 5});
  // A series that first appears at 1 shows no increase.
  for (std::size_t reason = 0; reason < kNames<Rejection>.size(); ++reason)
    rejected(static_cast<Rejection>(reason));
  for (const char* result : {"applied", "refused"}) (*this)(CounterId::kReloads, {result});
  for (const char* kind : {"checkpoint", "model", "recording", "trend"})
    (*this)(CounterId::kWriteFailures, {kind});
  (*this)(GaugeId::kBuild, {std::string(kVersion)}).Set(1);
}

Metrics::~Metrics() = default;

prometheus::Counter& Metrics::operator()(CounterId which, const Labels& labels) {
  return families_->counters.at(which).with(labels);
}

prometheus::Gauge& Metrics::operator()(GaugeId which, const Labels& labels) {
  return families_->gauges.at(which).with(labels);
}

prometheus::Histogram& Metrics::latency() { return *families_->latency; }

std::atomic<float>& Metrics::peak(const std::string& asset) {
  const std::scoped_lock lock(families_->mutex);
  return families_->peaks.try_emplace(asset, -1).first->second;
}

void Metrics::replace(GaugeId which, const Values& values) {
  const std::scoped_lock lock(families_->mutex);
  LabelledFamily<prometheus::Gauge>& gauge = families_->gauges.at(which);
  for (const auto& [labels, value] : std::exchange(families_->replaced[which], values)) {
    if (!values.contains(labels)) gauge.family.Remove(&gauge.with(labels));
  }
  for (const auto& [labels, value] : values) gauge.with(labels).Set(value);
}

void Metrics::forget_asset(const std::string& name) {
  const std::scoped_lock lock(families_->mutex);
  families_->peaks.erase(name);
  for (auto& [which, family] : families_->counters) family.forget_asset(name);
  for (auto& [which, family] : families_->gauges) family.forget_asset(name);
  // The only series that have further labels and that replace() does not renew.
  LabelledFamily<prometheus::Counter>& events = families_->counters.at(CounterId::kEvents);
  for (const std::string_view change : kNames<Change>) {
    for (const std::string_view cause : kNames<Cause>)
      events.family.Remove(&events.with({name, std::string(change), std::string(cause)}));
  }
}

std::string Metrics::expose() {
  {
    const std::scoped_lock lock(families_->mutex);
    for (auto& [asset, peak] : families_->peaks) {
      const double highest = peak.exchange(-1);
      (*this)(GaugeId::kPeak, {asset}).Set(highest < 0 ? (*this)(GaugeId::kScore, {asset}).Value() : highest);
    }
  }
  return prometheus::TextSerializer().Serialize(families_->registry.Collect());
}

}  // namespace eigenwatch
