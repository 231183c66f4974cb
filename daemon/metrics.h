#pragma once

#include <prometheus/counter.h>
#include <prometheus/gauge.h>

#include <array>
#include <memory>
#include <string>

#include "core/monitor/event.h"
#include "ingest/message/decoder.h"

namespace eigenwatch {

struct AssetMetrics {
  prometheus::Counter& samples;
  prometheus::Counter& anomalous;
  prometheus::Gauge& score;
  prometheus::Gauge& alerts;
  prometheus::Gauge& last_sample;
  prometheus::Gauge& learning;
  prometheus::Gauge& drift_angle;
  prometheus::Gauge& drift_shift;
};

// Every label comes from the config or a fixed list, so no message can add a series. Thread-safe.
class Metrics {
 public:
  Metrics();
  Metrics(const Metrics&) = delete;
  Metrics& operator=(const Metrics&) = delete;
  ~Metrics();

  AssetMetrics asset(const std::string& name);
  prometheus::Counter& messages(const std::string& input);
  prometheus::Counter& rejected(Rejection reason);
  prometheus::Counter& unmatched();
  prometheus::Counter& events(const Event& event);
  prometheus::Counter& unpublished(const std::string& output);
  prometheus::Counter& audit_records();
  prometheus::Gauge& audit_backlog();

  // In Prometheus's text format.
  [[nodiscard]] std::string expose() const;

 private:
  struct Families;
  std::unique_ptr<Families> families_;
};

}  // namespace eigenwatch
