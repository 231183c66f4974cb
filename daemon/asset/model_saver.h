#pragma once

#include <future>

#include "daemon/asset/asset_context.h"
#include "daemon/asset/model_manager.h"

namespace eigenwatch {

// Gets an asset's models onto the disk without making the scoring thread wait, and tries again if that fails.
class ModelSaver {
 public:
  ModelSaver(std::string asset, const SharedServices& services)
      : asset_(std::move(asset)), services_(services) {}

  // Call after each change, before the audit record that cites the model: it is written ahead of that.
  void save(const ModelManager& models) {
    saving_ = {};
    if (models.is_saved()) return problem_.clear();
    saving_ = services_.event_writer.run_before_next_record([models] { models.save(); });
  }

  void poll(ModelManager& models, SteadyTime now) {
    if (is_ready(saving_)) collect(models, now);
    if (!saving_.valid() && !models.is_saved() && now >= next_try_) save(models);
  }

  // Tries once more, and waits for the result until `deadline`.
  void finish(ModelManager& models, SteadyTime deadline) {
    save(models);
    if (saving_.valid() && saving_.wait_until(deadline) == std::future_status::ready)
      collect(models, deadline);
  }

  // Why the last try failed. Empty once the models are stored.
  [[nodiscard]] const std::string& problem() const { return problem_; }

 private:
  void collect(ModelManager& models, SteadyTime now) {
    try {
      saving_.get();
      models.mark_saved();
      problem_.clear();
      if (failure_log_.reset()) log_info(asset_ + ": its model has now been stored.");
    } catch (const std::exception& error) {
      problem_ = error.what();
      services_.metrics(CounterId::kWriteFailures, {"model"}).Increment();
      next_try_ = now + std::chrono::seconds(10);
      if (failure_log_.is_due()) {
        log_error(fmt::format("{}: its model is in service, but could not be stored yet: {}. Trying again.",
                              asset_, error.what()));
      }
    }
  }

  std::string asset_;
  const SharedServices& services_;
  std::future<void> saving_;
  SteadyTime next_try_;
  std::string problem_;
  LogOnce failure_log_;
};

}  // namespace eigenwatch
