#pragma once

#include <future>
#include <memory>
#include <optional>

#include "daemon/asset/asset_context.h"
#include "daemon/asset/schema_probe.h"
#include "daemon/asset/tag_slots.h"
#include "store/model_cache.h"

namespace eigenwatch {

// Gathers an asset's first training samples from live readings, and has a provisional model fitted on them.
// If they give no model, it logs why and starts again.
class InitialTrainer {
 public:
  struct Result {
    LoadedModel model;  // null if the samples gave none
    Batch waiting;      // the readings that came while it was being fitted
  };

  // All three must outlive it.
  InitialTrainer(const AssetSettings& settings, const TagSlots& slots, const AssetContext& context)
      : settings_(settings), slots_(slots), context_(context) {}
  InitialTrainer(const InitialTrainer&) = delete;
  InitialTrainer& operator=(const InitialTrainer&) = delete;

  // Returns how many samples these readings completed.
  std::size_t add(const Readings& readings);

  // Whether to take the result now: it is ready by `deadline`, or too many readings wait for it.
  [[nodiscard]] bool is_done(SteadyTime deadline = {}) const;
  Result take_result();

  void reset() { attempt_.reset(); }

  // Keeps what it has gathered, unless the changed settings would have gathered other samples.
  void apply_settings();

  [[nodiscard]] std::optional<Checkpoint::Learning> save() const;
  void restore(Checkpoint::Learning saved);

  [[nodiscard]] std::size_t gathered() const {
    return attempt_ && attempt_->trainer ? attempt_->trainer->rows() : 0;
  }

  // Why the last attempt gave no model.
  [[nodiscard]] const std::string& problem() const { return problem_; }

 private:
  struct Attempt {
    std::string terms;  // see LearnSettings
    SchemaProbe probe;  // until it is complete and the rest is set up
    std::vector<std::uint8_t> not_reported;
    Duration period{};
    std::shared_ptr<Trainer> trainer;  // shared with the fit, which only reads it
    std::optional<Aligner> aligner;
    std::size_t new_samples = 0;
    std::future<LoadedModel> fit;
    Batch waiting;
  };

  void end_probing();
  void begin_gathering();
  void gather(const Readings& readings);
  void fit_if_ready();
  void give_up(const Error& error);

  const AssetSettings& settings_;
  const TagSlots& slots_;
  const AssetContext& context_;
  std::unique_ptr<Attempt> attempt_;
  std::string problem_;
};

}  // namespace eigenwatch
