#include "daemon/asset/adaptation.h"

#include <algorithm>
#include <utility>

#include "core/error.h"
#include "core/train/revision.h"
#include "io/log.h"

namespace eigenwatch {
namespace {

// A candidate remembers as many rows as the approved model had, or those of this many training runs if that
// is more.
constexpr double kLeastRunsKept = 5;

// Up to this many assets can each retrain as often as their settings allow. More take turns.
constexpr int kRunsAtOnce = 60;
constexpr std::chrono::seconds kLongestSpacing{10};

}  // namespace

LoadedModel rebaselined(const Model& model, std::size_t sensor, double shift) {
  Model revised = revision_of(model);
  rebaseline(revised, sensor, shift);
  return LoadedModel(encode_model(std::move(revised)));
}

const std::shared_ptr<const Model>& Adaptation::prior() const {
  return (candidate_ ? candidate_->model : models_.in_service()).stored->model;
}

void Adaptation::observe(const Sample& sample, const Monitor& monitor, SteadyTime now) {
  const AdaptSettings& adapt = settings_.adapt;
  if (fitting_.valid()) return;
  if (!trainer_) {
    // What a person accepted waits, unchanged, for a person to promote it.
    if (adapt.samples == 0 || now < next_start_ || (candidate_ && candidate_->accepted)) return;
    if (!std::exchange(is_scheduled_, true))
      next_start_ =
          training_.schedule_run(now, std::min<Duration>(adapt.every / kRunsAtOnce, kLongestSpacing));
    if (now < next_start_) return;
    is_scheduled_ = false;
    const auto samples = static_cast<double>(adapt.samples);
    const double kept = std::max(models_.approved().model().rows(), kLeastRunsKept * samples) - samples;
    trainer_ = std::make_shared<CandidateTrainer>(
        prior(), CandidateTrainer::Plan{adapt.samples, std::max(1 - kept / prior()->rows(), 0.0)});
    next_start_ = now + adapt.every;
  }
  trainer_->observe(sample, monitor);
  fit_if_ready();
}

void Adaptation::fit_if_ready() {
  if (!trainer_->is_ready()) return;
  fitting_ = training_.submit([trainer = std::shared_ptr<const CandidateTrainer>(trainer_),
                               approved = models_.approved().prepared, name = settings_.name] {
    Model model = trainer->finish();
    model.provenance.sources = {"live messages of " + name};
    model.provenance.settings =
        trainer->plan().accept_all ? "accepted as the new normal" : "samples judged normal";
    const LoadedModel ready(encode_model(std::move(model)));
    return Candidate{ready, measure_distance(*approved, *ready.prepared), trainer->plan().accept_all,
                     trainer->plan().accepted_sensor};
  });
}

void Adaptation::accept(std::size_t samples, std::optional<std::size_t> sensor) {
  reset();
  // If these samples join an existing mode, they must weigh enough to move it.
  const double forget = std::max(1 - static_cast<double>(samples) / prior()->rows(), 0.0);
  trainer_ =
      std::make_shared<CandidateTrainer>(prior(), CandidateTrainer::Plan{samples, forget, true, sensor});
}

bool Adaptation::collect() {
  if (!is_ready(fitting_)) return false;
  trainer_.reset();
  try {
    set_candidate(fitting_.get());
    problem_.clear();
    return true;
  } catch (const Error& error) {
    if (problem_ != error.what())
      log_warning(fmt::format("{}: no new candidate: {}", settings_.name, error.what()));
    problem_ = error.what();
    return false;
  }
}

void Adaptation::reset() {
  trainer_.reset();
  fitting_ = {};
  set_candidate(std::nullopt);
}

void Adaptation::set_candidate(std::optional<Candidate> candidate) {
  candidate_ = std::move(candidate);
  metrics_.set(GaugeId::kDriftAngle, candidate_ ? candidate_->drift.angle : 0);
  metrics_.set(GaugeId::kDriftShift, candidate_ ? candidate_->drift.shift : 0);
}

bool Adaptation::may_promote() const {
  if (candidate_->accepted) {
    log_info(settings_.name + ": the candidate has learnt the new normal, and can be promoted.");
    return false;
  }
  if (settings_.adapt.auto_promote && !candidate_->drift.is_slight()) {
    log_warning(
        fmt::format("{}: the candidate is not promoted by itself: {}. Promote it if that is expected.",
                    settings_.name, candidate_->drift.objection));
  }
  return settings_.adapt.auto_promote && candidate_->drift.is_slight();
}

Checkpoint::Adapting Adaptation::save() const {
  Checkpoint::Adapting saved;
  if (candidate_)
    saved = {candidate_->model.stored->text,
             candidate_->accepted,
             {.accepted_sensor = candidate_->accepted_sensor}};
  if (trainer_) {
    saved.plan = trainer_->plan();
    saved.gathered = trainer_->state();
  }
  return saved;
}

void Adaptation::restore(Checkpoint::Adapting saved) {
  try {
    if (!saved.candidate.empty()) {
      const LoadedModel model(decode_model(std::move(saved.candidate), "the checkpoint's candidate"));
      set_candidate(Candidate{model, measure_distance(*models_.approved().prepared, *model.prepared),
                              saved.accepted, saved.plan.accepted_sensor});
    }
    if (saved.gathered) resume_gathering(saved.plan, std::move(*saved.gathered));
  } catch (const Error& error) {
    log_warning(fmt::format("{}: its candidate is dropped: {}", settings_.name, error.what()));
    reset();
  }
}

void Adaptation::resume_gathering(const CandidateTrainer::Plan& plan, TrainerState gathered) {
  fitting_ = {};
  trainer_ = std::make_shared<CandidateTrainer>(prior(), plan);
  trainer_->restore(std::move(gathered));
  fit_if_ready();
}

void Adaptation::follow_rebaseline(std::size_t sensor, double shift) {
  // A candidate that was taught this sensor's offset would now have it twice.
  const auto taught = trainer_     ? trainer_->plan().accepted_sensor
                      : candidate_ ? candidate_->accepted_sensor
                                   : std::nullopt;
  if (taught == sensor) return reset();
  if (std::optional<Candidate> next = candidate_) {
    next->model = rebaselined(next->model.model(), sensor, shift);
    next->drift = measure_distance(*models_.approved().prepared, *next->model.prepared);
    set_candidate(std::move(next));
  }
  if (const std::shared_ptr<const CandidateTrainer> old = trainer_)
    resume_gathering(old->plan(), old->state());
}

}  // namespace eigenwatch
