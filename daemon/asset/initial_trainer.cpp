#include "daemon/asset/initial_trainer.h"

#include <fmt/core.h>

namespace eigenwatch {
namespace {

constexpr std::size_t kMostWaitingValues = 1 << 20;

}  // namespace

std::size_t InitialTrainer::add(const Readings& readings) {
  if (!attempt_) attempt_ = std::make_unique<Attempt>(Attempt{settings_.learn->terms});
  if (attempt_->fit.valid()) {
    attempt_->waiting.add(readings, 0);
    return 0;
  }
  try {
    if (attempt_->aligner) {
      gather(readings);
    } else {
      attempt_->probe.add(readings);
      if (attempt_->probe.is_complete()) end_probing();
    }
    fit_if_ready();
    return std::exchange(attempt_->new_samples, 0);
  } catch (const Error& error) {  // the settings may name a sensor that the asset turns out not to have
    give_up(error);
    return 0;
  }
}

void InitialTrainer::end_probing() {
  const SchemaProbe probe = std::exchange(attempt_->probe, {});
  for (std::size_t slot = 0; slot < probe.slots(); ++slot)
    attempt_->not_reported.push_back(probe.has_reported(slot) ? 0 : 1);
  // Messages that each hold a whole sample need no period to be aligned by.
  attempt_->period =
      settings_.learn->period.value_or(probe.has_whole_samples() ? Duration::zero() : probe.period());
  begin_gathering();
  for (const Batch::Entry& entry : probe.readings().entries) gather(probe.readings().readings(entry));
}

void InitialTrainer::begin_gathering() {
  const LearnSettings& learn = *settings_.learn;
  Attempt& attempt = *attempt_;
  const std::vector<std::string>& names = slots_.names();
  if (names.size() < attempt.not_reported.size())
    throw Error("the saved samples have more sensors than names");
  attempt.trainer = std::make_shared<Trainer>(
      sensors_named({names.begin(), names.begin() + std::ssize(attempt.not_reported)}), learn.options);
  AlignOptions options = alignment_for(attempt.period, learn.resampling, learn.period.has_value(),
                                       {settings_.max_age, settings_.silence});
  options.optional = attempt.not_reported;
  attempt.aligner.emplace(attempt.not_reported.size(), options, [&attempt](const Sample& sample) {
    ++attempt.new_samples;
    attempt.trainer->add(sample.time, sample.values);
  });
}

// Tags that first appear after the probing are left out.
void InitialTrainer::gather(const Readings& readings) {
  const std::size_t width = attempt_->not_reported.size();
  if (readings.first >= width) return;
  attempt_->aligner->push({readings.time, readings.first,
                           readings.values.first(std::min(readings.values.size(), width - readings.first))});
}

void InitialTrainer::fit_if_ready() {
  if (gathered() < settings_.learn->samples) return;
  attempt_->fit = context_.training.submit(
      [trainer = std::shared_ptr<const Trainer>(attempt_->trainer), settings = settings_] {
        Model model = trainer->finish();
        model.provisional = true;
        model.resampling = settings.learn->resampling;
        model.provenance.sources = {"live messages of " + settings.name};
        model.provenance.settings = fmt::format("learn from {} samples", settings.learn->samples);
        return LoadedModel(encode_model(std::move(model)));
      });
}

bool InitialTrainer::is_done(SteadyTime deadline) const {
  return attempt_ && attempt_->fit.valid() &&
         (attempt_->waiting.values.size() > kMostWaitingValues ||
          attempt_->fit.wait_until(deadline) == std::future_status::ready);
}

InitialTrainer::Result InitialTrainer::take_result() {
  const std::unique_ptr<Attempt> attempt = std::move(attempt_);
  Result result{.waiting = std::move(attempt->waiting)};
  try {
    result.model = attempt->fit.get();
    problem_.clear();
  } catch (const Error& error) {
    give_up(error);
  }
  return result;
}

void InitialTrainer::give_up(const Error& error) {
  reset();
  if (std::exchange(problem_, error.what()) == problem_) return;
  log_error(fmt::format("{}: cannot learn a model yet, and starts again: {}", settings_.name, problem_));
  context_.recorder.record("learning_failed", {{"asset", settings_.name}, {"summary", problem_}});
}

void InitialTrainer::apply_settings() {
  std::optional<Checkpoint::Learning> saved = save();
  reset();
  if (saved && settings_.learn) restore(std::move(*saved));
}

std::optional<Checkpoint::Learning> InitialTrainer::save() const {
  if (!attempt_) return std::nullopt;
  Checkpoint::Learning saved{
      .terms = attempt_->terms, .not_reported = attempt_->not_reported, .period = attempt_->period};
  const Batch& deferred = attempt_->aligner ? attempt_->waiting : attempt_->probe.readings();
  for (const Batch::Entry& entry : deferred.entries) {
    const std::span<const double> values = deferred.readings(entry).values;
    saved.deferred.push_back({entry.time, entry.first, {values.begin(), values.end()}});
  }
  if (attempt_->aligner) {
    saved.aligner = attempt_->aligner->state();
    saved.gathered = attempt_->trainer->state();
  }
  return saved;
}

void InitialTrainer::restore(Checkpoint::Learning saved) {
  if (saved.terms != settings_.learn->terms) return;
  attempt_ = std::make_unique<Attempt>(
      Attempt{.terms = saved.terms, .not_reported = std::move(saved.not_reported), .period = saved.period});
  try {
    if (!attempt_->not_reported.empty()) {
      begin_gathering();
      attempt_->aligner->restore(std::move(saved.aligner));
      attempt_->trainer->restore(std::move(saved.gathered));
      fit_if_ready();
    }
  } catch (const Error& error) {
    return give_up(error);
  }
  for (const auto& [time, first, values] : saved.deferred) add({time, first, values});
}

}  // namespace eigenwatch
