#include "replay/replay.h"

#include <algorithm>

#include "core/error.h"
#include "core/text.h"
#include "replay/report.h"
#include "replay/sample_tables.h"

namespace eigenwatch {
namespace {

class Injection {
 public:
  explicit Injection(const std::vector<TimedFault>& faults) {
    for (const TimedFault& timed : faults)
      injectors_.emplace_back(timed.from, Injector(timed.fault, injectors_.size() + 1));
  }

  // Returns whether any fault is on.
  bool apply(Sample& sample) {
    if (injectors_.empty()) return false;
    values_.assign(sample.values.begin(), sample.values.end());
    sample.values = values_;
    bool on = false;
    for (auto& [from, injector] : injectors_) on |= sample.time >= from && injector.apply(values_);
    return on;
  }

 private:
  std::vector<std::pair<Time, Injector>> injectors_;
  std::vector<double> values_;
};

}  // namespace

ReplayResult replay(Log& log, const ReplayRequest& request, const Progress& progress) {
  std::shared_ptr<const PreparedModel> prepared = request.model;
  if (!log.timed() && prepared->model->period > Duration::zero()) {
    // Row numbers say nothing of gaps or pace.
    Model timeless = *prepared->model;
    timeless.period = {};
    if (timeless.running) timeless.running->settle = {};
    prepared = std::make_shared<PreparedModel>(std::make_shared<const Model>(std::move(timeless)));
  }
  const Model& model = *prepared->model;
  const std::size_t sensors = model.sensors.size();
  Monitor monitor(request.asset, prepared, request.silence);
  if (request.before) request.before(monitor);

  std::vector<std::size_t> lacking;
  Selection selection = select_sensors(log, model, request.partial, lacking);
  AlignOptions alignment = alignment_for(model, request.max_age, monitor.silence_limit());
  for (const std::size_t sensor : lacking) alignment.optional[sensor] = 1;
  std::optional<std::size_t> label;
  if (request.labels) {
    const std::optional<std::size_t> tag = log.find_tag(*request.labels);
    if (!tag)
      throw Error("--labels names {}, which the log does not have; it has {}", *request.labels,
                  list_of(log.tags(), 20));
    if (!selection[*tag]) selection[*tag] = sensors;
    label = selection[*tag];
    alignment.optional.push_back(0);
    alignment.ageless.push_back(1);
  }

  SampleTables tables(model, request.scores, request.validated);
  ReplayResult result;
  std::optional<ReplayReport> report;
  if (request.report != nullptr) report.emplace(request.asset, prepared, log.timed());
  Injection injection(request.faults);
  const auto score = [&](const Sample& row) {
    double truth = label ? row.values[*label] : request.faults.empty() ? kNoValue : 0;
    Sample sample{row.time, row.values.first(sensors),
                  row.carried.first(std::min(row.carried.size(), sensors)), row.restarts};
    if (injection.apply(sample)) truth = 1;

    const Assessment assessment = monitor.step(sample);
    result.backtest.add(sample.time, model.period, assessment, monitor.events(), truth);
    if (request.on_event) std::ranges::for_each(monitor.events(), std::cref(request.on_event));
    if (report) report->observe(sample, assessment, monitor);
    monitor.events().clear();
    if (request.on_sample) request.on_sample(sample, assessment);
    tables.add(sample.time, assessment, monitor);
  };
  result.account =
      read_samples(log, selection, sensors + (label == sensors ? 1 : 0), alignment, score, progress);
  tables.finish();
  if (request.labels && result.backtest.faulty + result.backtest.normal == 0) {
    throw Error("the labels in {} must be numbers or booleans, with 0 or false for normal running",
                *request.labels);
  }
  if (report) request.report->write(report->page(result.backtest, result.account));
  result.standing = monitor.state().alerts.size();
  if (request.after) request.after(monitor);
  return result;
}

}  // namespace eigenwatch
