#include "daemon/asset/initial_trainer.h"

#include <fmt/core.h>

namespace eigenwatch {
namespace {

constexpr std::size_t kMostWaitingValues = 1 << 20;

}  // namespace

void InitialTrainer::begin() {
  const LearnSettings& learn = *settings_.learn;
  trainer_ = std::make_shared<Trainer>(sensors_named({slots_.begin(), slots_.begin() + std::ssize(unheard_)}),
                                       learn.options);
  AlignOptions options = alignment_for(period_, learn.resampling, learn.period.has_value(),
                                       {settings_.max_age, settings_.silence});
  options.optional = unheard_;
  aligner_.emplace(unheard_.size(), options, [this](const Sample& sample) {
    ++samples_;
    trainer_->add(sample.time, sample.values);
  });
}

void InitialTrainer::gather(const Readings& readings) {
  if (readings.first >= unheard_.size()) return;
  aligner_->push({readings.time, readings.first,
                  readings.values.first(std::min(readings.values.size(), unheard_.size() - readings.first))});
}

void InitialTrainer::fit_if_ready() {
  if (gathered() < settings_.learn->samples) return;
  fit_ =
      training_executor_.submit([trainer = std::shared_ptr<const Trainer>(trainer_), settings = settings_] {
        Model model = trainer->finish();
        model.provisional = true;
        model.resampling = settings.learn->resampling;
        model.provenance.sources = {"live messages of " + settings.name};
        model.provenance.settings = fmt::format("learn from {} samples", settings.learn->samples);
        return LoadedModel(encode_model(std::move(model)));
      });
}

std::size_t InitialTrainer::add(const Readings& readings) {
  if (fit_.valid()) {
    waiting_.add(readings, 0);
    return 0;
  }
  if (aligner_) {
    gather(readings);
  } else {
    probe_.add(readings);
    if (!probe_.is_complete()) return 0;
    const SchemaProbe probe = std::exchange(probe_, {});
    for (std::size_t slot = 0; slot < probe.slots(); ++slot) unheard_.push_back(probe.is_heard(slot) ? 0 : 1);
    // Messages that each hold a whole sample need no period to be put together by.
    period_ = settings_.learn->period.value_or(probe.is_whole() ? Duration::zero() : probe.period());
    begin();
    for (const Batch::Entry& entry : probe.readings().entries) gather(probe.readings().readings(entry));
  }
  fit_if_ready();
  return std::exchange(samples_, 0);
}

bool InitialTrainer::is_done(SteadyTime deadline) const {
  return fit_.valid() && (waiting_.values.size() > kMostWaitingValues ||
                          fit_.wait_until(deadline) == std::future_status::ready);
}

Checkpoint::Learning InitialTrainer::save() const {
  Checkpoint::Learning saved{.terms = settings_.learn->terms, .unheard = unheard_, .period = period_};
  const Batch& deferred = aligner_ ? waiting_ : probe_.readings();
  for (const Batch::Entry& entry : deferred.entries) {
    const std::span<const double> values = deferred.readings(entry).values;
    saved.deferred.push_back({entry.time, entry.first, {values.begin(), values.end()}});
  }
  if (aligner_) {
    saved.aligner = aligner_->state();
    saved.gathered = trainer_->state();
  }
  return saved;
}

void InitialTrainer::restore(Checkpoint::Learning saved) {
  if (saved.terms != settings_.learn->terms) return;
  if (!saved.unheard.empty()) {
    unheard_ = std::move(saved.unheard);
    period_ = saved.period;
    begin();
    aligner_->restore(std::move(saved.aligner));
    trainer_->restore(std::move(saved.gathered));
    fit_if_ready();
  }
  for (const auto& [time, first, values] : saved.deferred) add({time, first, values});
}

}  // namespace eigenwatch
