#pragma once

#include <map>
#include <string>
#include <vector>

#include "core/monitor/alert_trend_scheduler.h"
#include "io/json.h"
#include "replay/backtest.h"
#include "store/alert_record.h"

namespace eigenwatch {

// Gathers what a replay's page shows, in memory that does not grow with the rows.
class ReplayReport {
 public:
  ReplayReport(std::string asset, std::shared_ptr<const PreparedModel> model, bool timed);

  // Call with each sample, while the monitor still holds its events.
  void observe(const Sample& sample, const Assessment& assessment, Monitor& monitor);

  // `read_notes` describe what was read. The page is under 10 MB.
  std::string page(const Backtest& backtest, const std::vector<std::string>& read_notes);

 private:
  struct SensorRecord {
    std::uint64_t missing = 0;
    std::uint64_t excluded = 0;
    std::uint64_t alerts = 0;
  };
  struct Open {
    Time raised;
    std::optional<std::size_t> listed;  // its place among the alert records
    std::optional<std::size_t> suspect;
  };

  void note(const Event& event);
  void close(const Open& alert, Time end);
  void take_onset(const AlertTrendScheduler::Subject& subject);
  [[nodiscard]] Json sensor_health(std::uint64_t samples) const;
  [[nodiscard]] Json alert_load(const Backtest& backtest) const;

  std::string asset_;
  std::shared_ptr<const PreparedModel> model_;
  bool timed_;
  Trend trend_;
  AlertTrendScheduler onsets_;
  std::vector<SensorRecord> sensors_;
  std::optional<Time> first_;
  Time last_;

  std::vector<AlertRecord> alert_records_;
  std::map<std::string, Open> open_;
  Json::object_t onset_trends_;
  std::map<std::chrono::sys_days, std::uint64_t> raised_by_day_;
  Time window_start_ = Time::min();  // of the ten minutes in which the last alert was raised
  std::uint64_t raised_in_window_ = 0;
  std::uint64_t floods_ = 0;
  std::uint64_t stale_ = 0;
};

}  // namespace eigenwatch
