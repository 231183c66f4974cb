#include "daemon/live_asset.h"

#include <algorithm>

#include "core/error.h"
#include "core/text.h"
#include "core/train/revision.h"
#include "daemon/journal.h"
#include "store/event_json.h"

namespace eigenwatch {
namespace {

using namespace std::chrono_literals;

constexpr std::size_t kSamplesToAccept = 500;
constexpr std::size_t kSamplesToRebaseline = 100;
constexpr std::size_t kMostWaitingValues = 1 << 20;

}  // namespace

std::vector<std::string> names_in_messages(const Model& model) {
  std::vector<std::string> names = model.sensor_names();
  for (const Sensor& sensor : model.sensors)
    names.insert(names.end(), sensor.aliases.begin(), sensor.aliases.end());
  return names;
}

LiveAsset::LiveAsset(std::size_t index, const AssetSettings& settings, ModelOffice office,
                     const Services& services)
    : index_(index),
      settings_(settings),
      services_(services),
      metrics_(services.metrics.asset(settings.name)),
      office_(std::move(office)),
      adaptation_(settings, office_, services.workshop) {
  office_.shelve();
  metrics_.learning.Set(1);
  if (office_.in_service()) serve("start", "");
}

// Puts the office's model in service.
void LiveAsset::serve(std::string_view reason, const std::string& by) {
  const ReadyModel& ready = office_.in_service();
  const Model& next = ready.model();
  Json record{
      {"asset", settings_.name}, {"reason", reason}, {"model", next.hash}, {"provisional", next.provisional}};
  if (!by.empty()) record["by"] = by;
  std::optional<Aligner::State> carried;
  if (monitor_) {
    record["previous"] = monitor_->model().hash;
    if (next.sensor_names() == monitor_->model().sensor_names() && next.period == monitor_->model().period)
      carried = aligner_->state();
    monitor_->adopt(ready.prepared);
  } else {
    monitor_.emplace(settings_.name, ready.prepared, settings_.silence);
  }
  services_.herald.record("model", record);
  announce_events();
  aligner_.emplace(next.sensors.size(), alignment_for(next, settings_.max_age, monitor_->silence_limit()),
                   [this](const Sample& sample) { score(sample); });
  if (carried) aligner_->restore(std::move(*carried));
  late_ = 0;
  slots_changed_ = true;
  adaptation_.reset();
  metrics_.learning.Set(0);
  if (reason != "start") services_.expect(index_, names_in_messages(next));
}

void LiveAsset::add_slot(std::string name) {
  slots_.push_back(std::move(name));
  slots_changed_ = true;
  encoder_.reset();
}

void LiveAsset::arrange_slots() {
  Selection places;
  for (const std::string& slot : slots_) places.push_back(monitor_->model().find_sensor(slot));
  arranger_ = Arranger(std::move(places));
  slots_changed_ = false;
}

void LiveAsset::encode(const Readings& readings, std::string& out) {
  if (!encoder_) encoder_.emplace(settings_.name, slots_);
  encoder_->encode(readings, out);
}

void LiveAsset::take(const Readings& readings, SteadyTime now) {
  last_arrival_ = now;
  if (!monitor_) return learn(readings);
  if (slots_changed_) arrange_slots();
  const Readings arranged = arranger_.arrange(readings);
  if (!arranged.values.empty()) aligner_->push(arranged);
  if (aligner_->late() > late_) {
    if (late_ == 0)
      log_warning(fmt::format("{}: skipped a message that is late or was sent before; more are only counted.",
                              settings_.name));
    services_.metrics.rejected(Rejection::kLate).Increment(static_cast<double>(aligner_->late() - late_));
    late_ = aligner_->late();
  }
  if (!rebaselines_.empty()) finish_rebaselining();
}

void LiveAsset::score(const Sample& sample) {
  pace_ = last_arrival_ - std::exchange(last_sample_, last_arrival_);
  const Assessment assessment = monitor_->step(sample);
  if (!monitor_->events().empty()) announce_events();
  if (assessment.anomalous) metrics_.anomalous.Increment();
  metrics_.score.Set(assessment.score);
  metrics_.last_sample.Set(to_seconds(sample.time.time_since_epoch()));
  metrics_.samples.Increment();
  if (settings_.publish_values) publish_values(sample.time);
  adaptation_.observe(sample, assessment.alert || !rebaselines_.empty(), last_arrival_);
}

void LiveAsset::announce_events() {
  for (Event& event : monitor_->events()) {
    if (event.change == Change::kCleared) {
      standing_.erase(event.id);
    } else {
      standing_[event.id] = to_json(event);
    }
    services_.herald.announce(std::move(event));
  }
  monitor_->events().clear();
  metrics_.alerts.Set(static_cast<double>(standing_.size()));
}

void LiveAsset::publish_values(Time time) {
  Json::object_t values;
  Json estimated = Json::array();
  const std::vector<Sensor>& sensors = monitor_->model().sensors;
  for (std::size_t i = 0; i < sensors.size(); ++i) {
    const Validated validated = monitor_->validated(i);
    values.emplace_back(sensors[i].name, validated.value);
    if (validated.estimated) estimated.push_back(sensors[i].name);
  }
  services_.herald.publish(fmt::format("values/{}/validated", settings_.name),
                           to_text({{"asset", settings_.name},
                                    {"time", format_time(time)},
                                    {"values", values},
                                    {"estimated", estimated}}));
}

void LiveAsset::learn(const Readings& readings) {
  if (first_fit_.valid()) {
    waiting_.add(readings, 0);
    if (waiting_.values.size() > kMostWaitingValues) take_first_model();
    return;
  }
  if (!learner_) learner_ = std::make_unique<Learner>(settings_);
  try {
    metrics_.samples.Increment(static_cast<double>(learner_->add(readings, slots_)));
    if (!learner_->is_ready()) return;
    first_fit_ = services_.workshop.submit(
        [learner = std::move(learner_)] { return ReadyModel(encode_model(learner->finish())); });
  } catch (const Error& error) {
    learner_.reset();
    complain_of_learning(error);
  }
}

void LiveAsset::complain_of_learning(const std::exception& error) {
  if (std::exchange(trouble_, error.what()) == trouble_) return;
  log_error(fmt::format("{}: cannot learn a model yet, and starts again: {}", settings_.name, trouble_));
  services_.herald.record("learning_failed", {{"asset", settings_.name}, {"summary", trouble_}});
}

void LiveAsset::take_first_model() {
  try {
    office_.install(first_fit_.get(), true);
    serve("learnt", "");
    trouble_.clear();
    log_info(fmt::format("{}: learnt provisional model {}, and is now watched.", settings_.name,
                         short_hash(model()->hash)));
  } catch (const Error& error) {
    complain_of_learning(error);
  }
  const Batch waiting = std::exchange(waiting_, {});
  for (const Batch::Entry& entry : waiting.entries) take(waiting.readings(entry), last_arrival_);
}

void LiveAsset::take_candidate() {
  const Candidate candidate = *adaptation_.candidate();
  metrics_.drift_angle.Set(candidate.drift.angle);
  metrics_.drift_shift.Set(candidate.drift.shift);
  if (candidate.accepted)
    log_info(
        fmt::format("{}: the candidate has learnt the new normal, and can be promoted.", settings_.name));
  if (!settings_.adapt.auto_promote || candidate.accepted || !candidate.drift.is_slight() ||
      !standing_.empty())
    return;
  try {
    office_.install(candidate.model, false);
    serve("automatic promotion", "");
  } catch (const Error& error) {
    log_error(fmt::format("{}: cannot promote the candidate: {}", settings_.name, error.what()));
  }
}

void LiveAsset::finish_rebaselining() {
  const std::vector<Rebaselining>& pending = monitor_->state().rebaselining;
  std::erase_if(rebaselines_, [&](const auto& asked) {
    return std::ranges::count(pending, asked.first, &Rebaselining::sensor) == 0;
  });
  for (const auto& [sensor, sum, count] : pending) {
    const auto asked = rebaselines_.try_emplace(sensor, kSamplesToRebaseline, "").first;
    if (static_cast<std::size_t>(count) < asked->second.first) continue;
    Model revised = revision_of(*model());
    rebaseline(revised, sensor, sum / static_cast<double>(count));
    try {
      office_.install(ReadyModel(encode_model(std::move(revised))), true);
      return serve("rebaseline", std::string(asked->second.second));
    } catch (const Error& error) {
      log_error(fmt::format("{}: cannot store the new baseline yet: {}", settings_.name, error.what()));
      asked->second.first *= 2;
    }
  }
}

void LiveAsset::attend(SteadyTime now, bool input_drained) {
  if (is_ready(first_fit_)) take_first_model();
  if (!monitor_) return;
  if (adaptation_.collect()) take_candidate();
  // By then the rest of the sample would have come, or the next one. History may be sent faster than life.
  const Duration patience = std::max<Duration>(std::min(model()->period, pace_) * 3 / 2, 1s);
  if (input_drained && aligner_->state().open && now - last_arrival_ > patience) aligner_->flush();
}

void LiveAsset::note_silence(Duration quiet, bool excused) {
  if (!monitor_) return;
  if (!excused) aligner_->flush();
  monitor_->excuse_silence(excused);
  monitor_->tick(quiet);
  announce_events();
}

void LiveAsset::finish() {
  if (first_fit_.valid()) take_first_model();
  if (aligner_) aligner_->finish();
}

std::string LiveAsset::reload(const ReadyModel& configured, const std::string& by) {
  if (!office_.install_configured(configured)) return "The model file has not changed.";
  serve("reload", by);
  return fmt::format("Model {} is in service.", short_hash(model()->hash));
}

std::string LiveAsset::act(const Action& action) {
  if (!monitor_) throw Error("{} is still learning its first model", settings_.name);
  switch (action.verb) {
    case Verb::kAccept: {
      const std::size_t samples = action.samples.value_or(kSamplesToAccept);
      adaptation_.accept(samples);
      return fmt::format("The candidate learns the next {} as normal. Promote it then.",
                         count_of(samples, "sample"));
    }
    case Verb::kRebaseline: {
      const std::size_t sensor = require_sensor(*model(), action.sensor);
      require_rebaselinable(*model(), sensor);
      const std::size_t samples = action.samples.value_or(kSamplesToRebaseline);
      rebaselines_[sensor] = {samples, action.by};
      monitor_->begin_rebaseline(sensor);
      announce_events();
      return fmt::format("{} gets its new baseline from the next {}. The others stay watched.", action.sensor,
                         count_of(samples, "sample"));
    }
    case Verb::kPromote:
      adaptation_.collect();
      if (!adaptation_.candidate()) throw Error("{} has no candidate yet", settings_.name);
      office_.install(adaptation_.candidate()->model, true);
      break;
    case Verb::kRollback:
      office_.roll_back();
      break;
    case Verb::kRetire: {
      Model revised = revision_of(*model());
      retire(revised, require_sensor(revised, action.sensor));
      office_.install(ReadyModel(encode_model(std::move(revised))), true);
      break;
    }
    case Verb::kReload:
      if (!settings_.model) throw Error("{} learns its model, and has no file to reload", settings_.name);
      return reload(ModelFiles().load(settings_), action.by);
  }
  serve(name_of(action.verb), action.by);
  return fmt::format("Model {} is in service.", short_hash(model()->hash));
}

Json LiveAsset::status() const {
  Json status{{"asset", settings_.name},
              {"samples", static_cast<std::uint64_t>(metrics_.samples.Value())},
              {"model", nullptr},
              {"alerts", Json::array()}};
  for (const auto& [id, event] : standing_) status["alerts"].push_back(event);
  if (!monitor_) {
    status["learning"] = {{"samples", learner_             ? learner_->gathered()
                                      : first_fit_.valid() ? settings_.learn->samples
                                                           : 0},
                          {"of", settings_.learn->samples}};
    if (!trouble_.empty()) status["trouble"] = trouble_;
    return status;
  }
  status["model"] = short_hash(model()->hash);
  status["provisional"] = model()->provisional;
  status["approved"] = short_hash(office_.approved()->hash);
  status["score"] = metrics_.score.Value();
  status.update(adaptation_.status());
  return status;
}

}  // namespace eigenwatch
