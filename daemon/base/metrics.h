#pragma once

#include <prometheus/counter.h>
#include <prometheus/gauge.h>
#include <prometheus/histogram.h>

#include <atomic>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "ingest/decode/decoder.h"

namespace eigenwatch {

// metrics.cpp gives each its name, its labels and its meaning.
enum class CounterId {
  kMessages,
  kRejected,
  kUnmatched,
  kDisconnections,
  kRefusedConnections,
  kSamples,
  kAnomalous,
  kEvents,
  kUnpublished,
  kAuditRecords,
  kAuditLost,
  kCheckpoints,
  kWriteFailures,
  kStalled,
  kReloads,
  kLogLinesDropped,
  kMoves,
};
enum class GaugeId {
  kQueue,
  kAuditBacklog,
  kAuditDegraded,
  kAuditWait,
  kSequence,
  kOutputBacklog,
  kScore,
  kPeak,
  kAlerts,
  kUnanswered,
  kSensors,
  kSensorFault,
  kSensorsMaintained,
  kMaintenance,
  kModelTime,
  kLastSample,
  kLearning,
  kDamaged,
  kDriftAngle,
  kDriftShift,
  kBuild,
  kAssetOwned,
  kClusterDaemons,
  kClusterAssets,
  kClusterBacklog,
};

// Every label comes from the config or a fixed list, so no message can add a series. Thread-safe.
class Metrics {
 public:
  using Labels = std::vector<std::string>;  // their values, in order
  using Values = std::map<Labels, double>;

  Metrics();
  Metrics(const Metrics&) = delete;
  Metrics& operator=(const Metrics&) = delete;
  ~Metrics();

  // Each call looks the series up. The reference is valid until its asset is removed.
  prometheus::Counter& operator()(CounterId which, const Labels& labels = {});
  prometheus::Gauge& operator()(GaugeId which, const Labels& labels = {});
  prometheus::Counter& rejected(Rejection reason) {
    return (*this)(CounterId::kRejected, {std::string(name_of(reason))});
  }

  prometheus::Histogram& latency();

  // The highest score since the last scrape, which resets it. Negative while there has been none.
  std::atomic<float>& peak(const std::string& asset);

  // These become the only series of that gauge.
  void replace(GaugeId which, const Values& values);

  void forget_asset(const std::string& name);

  // In Prometheus's text format.
  std::string expose();

 private:
  struct Families;
  std::unique_ptr<Families> families_;
};

}  // namespace eigenwatch
