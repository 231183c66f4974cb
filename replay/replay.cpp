#include "replay/replay.h"

#include <algorithm>
#include <deque>

#include "core/error.h"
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

  // Returns the faults that are active.
  const std::vector<std::size_t>& apply(Sample& sample) {
    on_.clear();
    values_.assign(sample.values.begin(), sample.values.end());
    sample.values = values_;
    for (std::size_t i = 0; i < injectors_.size(); ++i) {
      if (sample.time >= injectors_[i].first && injectors_[i].second.apply(values_)) on_.push_back(i);
    }
    return on_;
  }

 private:
  std::vector<std::pair<Time, Injector>> injectors_;
  std::vector<double> values_;
  std::vector<std::size_t> on_;
};

// Drops the model's period and settling time for a history without times, where row numbers show neither.
std::shared_ptr<const PreparedModel> suited_to(const HistoryReader& history,
                                               const std::shared_ptr<const PreparedModel>& prepared) {
  if (history.timed() || prepared->model->period == Duration::zero()) return prepared;
  Model timeless = *prepared->model;
  timeless.period = {};
  if (timeless.running) timeless.running->settle = {};
  return std::make_shared<PreparedModel>(std::make_shared<const Model>(std::move(timeless)));
}

// One asset's replay.
class ReplayJob {
 public:
  ReplayJob(const HistoryReader& history, const ReplayRequest& request)
      : request_(request),
        monitor_(request.asset, suited_to(history, request.model), request.silence),
        sensors_(monitor_.model().sensors.size()),
        consumer_(choose_tags(history)),
        tables_(monitor_.model(), request.scores, request.validated),
        injection_(request.faults) {
    if (!request.faults.empty()) control_.emplace(request.asset, monitor_.prepared(), request.silence);
    backtest_.named.resize(request.faults.size());
    if (request.before) request.before(monitor_);
    if (request.report != nullptr) report_.emplace(request.asset, monitor_.prepared(), history.timed());
  }

  SampleConsumer take_consumer() { return std::move(consumer_); }

  ReplayResult finish(const std::vector<std::string>& read_notes) {
    tables_.finish();
    if (request_.labels && backtest_.faulty + backtest_.normal == 0) {
      throw Error("the labels in {} must be numbers or booleans, with 0 or false for normal running",
                  *request_.labels);
    }
    if (report_) request_.report->write(report_->page(backtest_, read_notes));
    ReplayResult result{backtest_, read_notes, monitor_.open_alerts()};
    if (request_.after) request_.after(monitor_);
    return result;
  }

 private:
  SampleConsumer choose_tags(const HistoryReader& history) {
    const Model& model = monitor_.model();
    SampleConsumer consumer{request_.selection ? *request_.selection : select_sensors(history, model),
                            sensors_, alignment_for(model, {request_.max_age, request_.silence}),
                            [this](const Sample& row) { score(row); }};
    for (const std::size_t sensor : lacking_sensors(history, model, consumer.selection, request_.partial))
      consumer.alignment.optional[sensor] = 1;
    if (!request_.labels) return consumer;
    std::optional<std::size_t>& place =
        consumer.selection[require_tag(history, *request_.labels, "--labels")];
    if (!place) place = consumer.width++;
    label_ = place;
    consumer.alignment.optional.push_back(0);
    consumer.alignment.ageless.push_back(1);
    return consumer;
  }

  // A second monitor gets the unchanged readings, to show which alerts would have been raised anyway.
  Assessment score_with_faults(Sample& sample, double truth) {
    const Backtest::Control control{control_alerts_, control_->step(sample).anomalous};
    control_alerts_.note(std::exchange(control_->events(), {}));
    const std::vector<std::size_t>& on = injection_.apply(sample);
    const Assessment assessment = monitor_.step(sample);
    backtest_.add(sample.time, monitor_.model().period, assessment, monitor_.events(), on.empty() ? truth : 1,
                  on.empty() ? nullptr : &control);
    for (const std::size_t fault : on)
      backtest_.check_named(fault, monitor_.model().sensors[request_.faults[fault].fault.sensor].name,
                            control);
    return assessment;
  }

  void score(const Sample& row) {
    const double truth = label_ ? row.values[*label_] : request_.faults.empty() ? kNoValue : 0;
    Sample sample{row.time, row.values.first(sensors_),
                  row.carried.first(std::min(row.carried.size(), sensors_)), row.restarts};
    const Assessment assessment = control_ ? score_with_faults(sample, truth) : monitor_.step(sample);
    if (!control_) backtest_.add(sample.time, monitor_.model().period, assessment, monitor_.events(), truth);
    if (request_.on_event) std::ranges::for_each(monitor_.events(), std::cref(request_.on_event));
    if (report_) report_->observe(sample, assessment, monitor_);
    monitor_.events().clear();
    if (request_.on_sample) request_.on_sample(sample, assessment);
    tables_.add(sample.time, assessment, monitor_);
  }

  const ReplayRequest& request_;
  Monitor monitor_;
  std::size_t sensors_;
  std::optional<std::size_t> label_;
  SampleConsumer consumer_;
  SampleTables tables_;
  Injection injection_;
  std::optional<Monitor> control_;
  OpenAlerts control_alerts_;
  std::optional<ReplayReport> report_;
  Backtest backtest_;
};

}  // namespace

std::vector<ReplayResult> replay(HistoryReader& history, std::span<const ReplayRequest> requests,
                                 const Progress& progress) {
  std::deque<ReplayJob> replays;
  std::vector<SampleConsumer> consumers;
  for (const ReplayRequest& request : requests) {
    try {
      consumers.push_back(replays.emplace_back(history, request).take_consumer());
    } catch (const Error& error) {
      throw Error("{}{}", requests.size() > 1 ? request.asset + ": " : "", error.what());
    }
  }
  const std::vector<std::string> read_notes = read_samples(history, std::move(consumers), progress);
  std::vector<ReplayResult> results;
  for (ReplayJob& one : replays) results.push_back(one.finish(read_notes));
  return results;
}

ReplayResult replay(HistoryReader& history, const ReplayRequest& request, const Progress& progress) {
  return std::move(replay(history, {&request, 1}, progress).front());
}

}  // namespace eigenwatch
