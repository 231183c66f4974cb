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

// Row numbers say nothing of gaps or pace.
std::shared_ptr<const PreparedModel> suited_to(const Log& log,
                                               const std::shared_ptr<const PreparedModel>& prepared) {
  if (log.timed() || prepared->model->period == Duration::zero()) return prepared;
  Model timeless = *prepared->model;
  timeless.period = {};
  if (timeless.running) timeless.running->settle = {};
  return std::make_shared<PreparedModel>(std::make_shared<const Model>(std::move(timeless)));
}

// One asset's replay.
class Replaying {
 public:
  Replaying(const Log& log, const ReplayRequest& request)
      : request_(request),
        monitor_(request.asset, suited_to(log, request.model), request.silence),
        sensors_(monitor_.model().sensors.size()),
        taker_(choose_tags(log)),
        tables_(monitor_.model(), request.scores, request.validated),
        injection_(request.faults) {
    if (request.before) request.before(monitor_);
    if (request.report != nullptr) report_.emplace(request.asset, monitor_.prepared(), log.timed());
  }

  SampleTaker take_samples() { return std::move(taker_); }

  ReplayResult finish(const std::vector<std::string>& account) {
    tables_.finish();
    if (request_.labels && backtest_.faulty + backtest_.normal == 0) {
      throw Error("the labels in {} must be numbers or booleans, with 0 or false for normal running",
                  *request_.labels);
    }
    if (report_) request_.report->write(report_->page(backtest_, account));
    ReplayResult result{backtest_, account, monitor_.state().alerts.size()};
    if (request_.after) request_.after(monitor_);
    return result;
  }

 private:
  SampleTaker choose_tags(const Log& log) {
    const Model& model = monitor_.model();
    SampleTaker taker{request_.selection ? *request_.selection : select_sensors(log, model), sensors_,
                      alignment_for(model, request_.max_age, monitor_.silence_limit()),
                      [this](const Sample& row) { score(row); }};
    for (const std::size_t sensor : lacking_sensors(log, model, taker.selection, request_.partial))
      taker.alignment.optional[sensor] = 1;
    if (!request_.labels) return taker;
    std::optional<std::size_t>& place = taker.selection[require_tag(log, *request_.labels, "--labels")];
    if (!place) place = taker.width++;
    label_ = place;
    taker.alignment.optional.push_back(0);
    taker.alignment.ageless.push_back(1);
    return taker;
  }

  void score(const Sample& row) {
    double truth = label_ ? row.values[*label_] : request_.faults.empty() ? kNoValue : 0;
    Sample sample{row.time, row.values.first(sensors_),
                  row.carried.first(std::min(row.carried.size(), sensors_)), row.restarts};
    if (injection_.apply(sample)) truth = 1;

    const Assessment assessment = monitor_.step(sample);
    backtest_.add(sample.time, monitor_.model().period, assessment, monitor_.events(), truth);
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
  SampleTaker taker_;
  SampleTables tables_;
  Injection injection_;
  std::optional<ReplayReport> report_;
  Backtest backtest_;
};

}  // namespace

std::vector<ReplayResult> replay(Log& log, std::span<const ReplayRequest> requests,
                                 const Progress& progress) {
  std::deque<Replaying> replays;
  std::vector<SampleTaker> takers;
  for (const ReplayRequest& request : requests) {
    try {
      takers.push_back(replays.emplace_back(log, request).take_samples());
    } catch (const Error& error) {
      throw Error("{}{}", requests.size() > 1 ? request.asset + ": " : "", error.what());
    }
  }
  const std::vector<std::string> account = read_samples(log, std::move(takers), progress);
  std::vector<ReplayResult> results;
  for (Replaying& one : replays) results.push_back(one.finish(account));
  return results;
}

ReplayResult replay(Log& log, const ReplayRequest& request, const Progress& progress) {
  return std::move(replay(log, {&request, 1}, progress).front());
}

}  // namespace eigenwatch
