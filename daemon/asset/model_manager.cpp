#include "daemon/asset/model_manager.h"

#include <algorithm>
#include <utility>

#include "core/error.h"
#include "io/log.h"

namespace eigenwatch {

void load_all(const Config& config, ModelCache& cache) {
  for (const AssetSettings& asset : config.assets) {
    if (!asset.model) continue;
    const Model* model = nullptr;
    try {
      model = &cache.load(asset.name, *asset.model).model();
    } catch (const Error&) {
      if (std::error_code ignored; !std::filesystem::is_regular_file(*asset.model, ignored)) throw;
    }
    for (const auto& [tag, sensor] : asset.tags) {
      if (model != nullptr && !model->find_sensor(sensor))
        throw Error("assets.{}.tags maps {} to {}, which the model does not have", asset.name, tag, sensor);
    }
  }
}

// One daemon of a fleet may still have a model file that another has replaced.
bool ModelManager::is_new_choice(const std::string& hash) const {
  return hash != lineage_.configured &&
         !(is_in_cluster_ && std::ranges::count(lineage_.entries, hash, &Lineage::Entry::hash) > 0);
}

void ModelManager::open(const AssetSettings& asset, ModelCache& files, bool afresh) {
  LoadedModel configured;
  try {
    if (asset.model) configured = files.load(asset.name, *asset.model);
  } catch (const Error& error) {
    if (!is_in_cluster_ || afresh || lineage_.entries.empty()) throw;
    log_error(fmt::format("{}. The model that came with the asset serves.", error.what()));
  }
  const std::string hash = configured ? configured.model().hash : asset.model ? lineage_.configured : "";
  if (afresh || !is_in_cluster_) lineage_ = afresh ? Lineage() : store_.lineage(asset.name);
  lineage_unsaved_ = afresh;
  if (is_new_choice(hash)) {
    lineage_unsaved_ |= !lineage_.entries.empty();
    lineage_.configured = hash;
    configured ? lineage_.entries.push_back({hash}) : lineage_.entries.clear();
  }
  if (lineage_.configured != hash) {
    log_warning(asset.name +
                ": its model file here is one that the fleet has replaced. `eigenwatch asset reload` goes "
                "back to it.");
  }
  if (lineage_.entries.empty()) return;
  const std::string& last = lineage_.entries.back().hash;
  const LoadedModel model = configured && last == hash ? configured : LoadedModel(store_.get(last));
  approved_ = find_approved(lineage_, model);
  in_service_ = model;
}

void ModelManager::reopen(const AssetSettings& asset, ModelCache& files, bool afresh) {
  asset_ = asset.name;
  in_service_ = {};
  damage_.clear();
  store_due_.reset();
  try {
    open(asset, files, afresh);
    store_due_ = SteadyTime();
  } catch (const std::exception& error) {
    damage_ = error.what();
  }
}

std::shared_ptr<const Model> ModelManager::find_approved(const Lineage& lineage,
                                                         const LoadedModel& last) const {
  const auto entry = std::find_if(lineage.entries.rbegin(), lineage.entries.rend(),
                                  [](const auto& one) { return one.approved; });
  return entry == lineage.entries.rbegin() || entry == lineage.entries.rend() ? last.stored->model
                                                                              : store_.get(entry->hash).model;
}

void ModelManager::store_if_due(SteadyTime now) {
  if (!store_due_ || now < *store_due_) return;
  try {
    if (in_service_) store_.put(*in_service_.stored);
    if (lineage_unsaved_) store_.save(asset_, lineage_);
    lineage_unsaved_ = false;
    store_due_.reset();
  } catch (const std::exception& error) {
    store_due_ = steady_now() + std::chrono::seconds(10);
    if (!std::exchange(has_complained_, true))
      log_error(fmt::format("{}: its model serves, but is not stored yet: {}", asset_, error.what()));
  }
}

void ModelManager::install_learnt(const LoadedModel& model) {
  lineage_.entries.push_back({model.model().hash});
  in_service_ = model;
  approved_ = model.stored->model;
  lineage_unsaved_ = true;
  store_due_ = SteadyTime();
}

void ModelManager::move_to(Lineage lineage, const LoadedModel& model) {
  store_.put(*model.stored);
  std::shared_ptr<const Model> approved = find_approved(lineage, model);
  store_.save(asset_, lineage);
  lineage_ = std::move(lineage);
  approved_ = std::move(approved);
  in_service_ = model;
}

void ModelManager::install(const LoadedModel& model, bool approved) {
  Lineage next = lineage_;
  // Automatic promotions would pile up without end, and a roll-back wants what a person chose.
  if (!approved && !next.entries.empty() && !next.entries.back().approved) next.entries.pop_back();
  next.entries.push_back({model.model().hash, approved});
  move_to(std::move(next), model);
}

bool ModelManager::install_configured(const LoadedModel& model) {
  if (model.model().hash == lineage_.configured) return false;
  Lineage next = lineage_;
  next.configured = model.model().hash;
  next.entries.push_back({next.configured});
  move_to(std::move(next), model);
  return true;
}

void ModelManager::roll_back() {
  if (!can_roll_back()) throw Error("{} has had no other model", asset_);
  Lineage next = lineage_;
  next.entries.pop_back();
  const LoadedModel model(store_.get(next.entries.back().hash));
  move_to(std::move(next), model);
}

}  // namespace eigenwatch
