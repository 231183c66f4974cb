#include "daemon/asset/adaptation.h"

#include <algorithm>
#include <utility>

#include "core/error.h"
#include "core/train/revision.h"
#include "io/log.h"

namespace eigenwatch {
namespace {

// A candidate remembers as many rows as the approved model had, or this many plans if that is more.
constexpr double kLeastRunsKept = 5;

// So many assets can each start a plan as often as they are allowed to. More take turns.
constexpr int kRunsAtOnce = 60;
constexpr std::chrono::seconds kLongestSpacing{10};

}  // namespace

const std::shared_ptr<const Model>& Adaptation::prior() const {
  return (candidate_ ? candidate_->model : model_manager_.in_service()).stored->model;
}

void Adaptation::observe(const Sample& sample, const Monitor& monitor, SteadyTime now) {
  const AdaptSettings& adapt = settings_.adapt;
  if (fitting_.valid()) return;
  if (!trainer_) {
    // What a person accepted waits, unchanged, for a person to promote it.
    if (adapt.samples == 0 || now < next_start_ || (candidate_ && candidate_->accepted)) return;
    if (!std::exchange(has_turn_, true))
      next_start_ = training_executor_.schedule_run(
          now, std::min<Duration>(adapt.every / kRunsAtOnce, kLongestSpacing));
    if (now < next_start_) return;
    has_turn_ = false;
    const auto plan = static_cast<double>(adapt.samples);
    const double kept = std::max(model_manager_.approved()->rows(), kLeastRunsKept * plan) - plan;
    trainer_ = std::make_shared<CandidateTrainer>(
        prior(), CandidateTrainer::Plan{adapt.samples, std::max(1 - kept / prior()->rows(), 0.0)});
    next_start_ = now + adapt.every;
  }
  trainer_->observe(sample, monitor);
  fit_if_ready();
}

void Adaptation::fit_if_ready() {
  if (!trainer_->is_ready()) return;
  fitting_ = training_executor_.submit([trainer = std::shared_ptr<const CandidateTrainer>(trainer_),
                                        approved = model_manager_.approved(), name = settings_.name] {
    Model model = trainer->finish();
    model.provenance.sources = {"live messages of " + name};
    model.provenance.settings =
        trainer->plan().accept_all ? "accepted as the new normal" : "samples judged normal";
    const LoadedModel ready(encode_model(std::move(model)));
    return Candidate{ready, measure_drift(PreparedModel(approved), *ready.prepared),
                     trainer->plan().accept_all, trainer->plan().accepted_sensor};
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
    candidate_ = fitting_.get();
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
  candidate_.reset();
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
  if (!saved.candidate.empty()) {
    const LoadedModel model(decode_model(std::move(saved.candidate), "the checkpoint's candidate"));
    candidate_ = {model, measure_drift(PreparedModel(model_manager_.approved()), *model.prepared),
                  saved.accepted, saved.plan.accepted_sensor};
  }
  if (!saved.gathered) return;
  trainer_ = std::make_shared<CandidateTrainer>(prior(), saved.plan);
  trainer_->restore(std::move(*saved.gathered));
  fit_if_ready();
}

void Adaptation::restore_rebaselined(Checkpoint::Adapting saved, std::size_t sensor, double shift) {
  // A candidate that was taught this sensor's offset has it already.
  if (saved.plan.accepted_sensor == sensor) return;
  if (!saved.candidate.empty()) {
    Model revised = revision_of(*decode_model(std::move(saved.candidate), "the candidate").model);
    rebaseline(revised, sensor, shift);
    saved.candidate = encode_model(std::move(revised)).text;
  }
  restore(std::move(saved));
}

Json Adaptation::status() const {
  Json status{{"candidate", nullptr}, {"gathering", nullptr}};
  if (candidate_) {
    const Drift& drift = candidate_->drift;
    status["candidate"] = {{"model", short_hash(candidate_->model.model().hash)},
                           {"accepted", candidate_->accepted},
                           {"angle", drift.angle},
                           {"shift", drift.shift},
                           {"widening", drift.widening},
                           {"new_modes", drift.new_modes},
                           {"slight", drift.is_slight()},
                           {"objection", drift.is_slight() ? Json() : Json(drift.objection)}};
  }
  if (trainer_) {
    status["gathering"] = {{"samples", trainer_->gathered()},
                           {"of", trainer_->plan().samples},
                           {"accepted", trainer_->plan().accept_all},
                           {"paused", trainer_->is_paused()}};
  }
  if (!problem_.empty()) status["trouble"] = problem_;
  return status;
}

}  // namespace eigenwatch
