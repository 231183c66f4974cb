#pragma once

#include <string>

#include "core/monitor/monitor.h"
#include "daemon/base/metrics.h"

namespace eigenwatch {

// One asset's metric series. Those that change with each sample are looked up only once.
class AssetMetrics {
 public:
  AssetMetrics(Metrics& metrics, const std::string& asset)
      : metrics_(metrics),
        labels_{asset},
        samples_(metrics(CounterId::kSamples, labels_)),
        anomalous_(metrics(CounterId::kAnomalous, labels_)),
        score_(metrics(GaugeId::kScore, labels_)),
        last_sample_(metrics(GaugeId::kLastSample, labels_)),
        peak_(metrics.peak(asset)) {
    for (const GaugeId gauge : {GaugeId::kAlerts, GaugeId::kDriftAngle, GaugeId::kDriftShift})
      metrics(gauge, labels_);
  }

  void count_scored(Time time, const Assessment& assessment) {
    if (assessment.score > peak_.load(std::memory_order_relaxed)) peak_ = assessment.score;
    if (assessment.anomalous) anomalous_.Increment();
    score_.Set(assessment.score);
    set_last_sample(time);
    samples_.Increment();
  }

  void count_learnt(std::size_t samples) { samples_.Increment(static_cast<double>(samples)); }
  void set_last_sample(Time time) { last_sample_.Set(to_seconds(time.time_since_epoch())); }
  void set(GaugeId gauge, double value) { metrics_(gauge, labels_).Set(value); }

  [[nodiscard]] std::uint64_t samples() const { return static_cast<std::uint64_t>(samples_.Value()); }
  [[nodiscard]] double score() const { return score_.Value(); }

 private:
  Metrics& metrics_;
  Metrics::Labels labels_;
  prometheus::Counter& samples_;
  prometheus::Counter& anomalous_;
  prometheus::Gauge& score_;
  prometheus::Gauge& last_sample_;
  std::atomic<float>& peak_;
};

}  // namespace eigenwatch
