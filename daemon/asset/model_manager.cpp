#include "daemon/asset/model_manager.h"

#include <algorithm>
#include <utility>

#include "core/error.h"
#include "core/monitor/model_distance.h"
#include "io/log.h"

namespace eigenwatch {

void load_all(const Config& config, ModelCache& cache) {
  for (const AssetSettings& asset : config.assets) {
    if (!asset.model) continue;
    const Model* model = nullptr;
    try {
      model = &cache.load(asset.name, *asset.model).model();
    } catch (const NewerFormat&) {
      throw;
    } catch (const Error&) {
      if (std::error_code ignored; !std::filesystem::is_regular_file(*asset.model, ignored)) throw;
    }
    for (const auto& [tag, sensor] : asset.tags) {
      if (model != nullptr && !model->find_sensor(sensor))
        throw Error("assets.{}.tags maps {} to {}, which the model does not have", asset.name, tag, sensor);
    }
  }
}

ModelManager::ModelManager(const AssetSettings& asset, ModelStore store, ModelCache& cache,
                           const std::optional<Lineage>& from_cluster)
    : asset_(asset.name),
      store_(std::move(store)),
      is_in_cluster_(from_cluster),
      lineage_(from_cluster.value_or(Lineage())) {
  open(asset, cache, false);
}

void ModelManager::open(const AssetSettings& asset, ModelCache& cache, bool afresh) {
  in_service_ = approved_ = {};
  damage_.clear();
  try {
    const LoadedModel configured = update_lineage(asset, cache, afresh);
    if (!lineage_.entries.empty()) serve_last(configured);
  } catch (const NewerFormat&) {
    throw;
  } catch (const std::exception& error) {
    damage_ = error.what();
    mark_saved();  // nothing is written over what cannot be read
  }
}

// Returns the model of the config's file, if it has one.
LoadedModel ModelManager::update_lineage(const AssetSettings& asset, ModelCache& cache, bool afresh) {
  LoadedModel configured;
  try {
    if (asset.model) configured = cache.load(asset.name, *asset.model);
  } catch (const Error& error) {
    if (!is_in_cluster_ || afresh || lineage_.entries.empty()) throw;
    log_error(fmt::format("{}. The fleet's copy of the asset's model is used instead.", error.what()));
  }
  const std::string hash = configured ? configured.model().hash : asset.model ? lineage_.configured : "";
  if (afresh || !is_in_cluster_) lineage_ = afresh ? Lineage() : store_.lineage(asset.name);
  is_lineage_unsaved_ = afresh;
  if (is_new_choice(hash)) {
    is_lineage_unsaved_ |= !lineage_.entries.empty();
    lineage_.configured = hash;
    configured ? lineage_.entries.push_back({hash}) : lineage_.entries.clear();
  }
  if (lineage_.configured != hash) {
    log_warning(asset.name +
                ": its model file on this machine is one that the fleet has replaced, so it is not used. "
                "`eigenwatch asset reload` goes back to it.");
  }
  return configured;
}

// One daemon of a cluster may still have a model file that another has replaced.
bool ModelManager::is_new_choice(const std::string& hash) const {
  return hash != lineage_.configured &&
         !(is_in_cluster_ && std::ranges::count(lineage_.entries, hash, &Lineage::Entry::hash) > 0);
}

LoadedModel ModelManager::load(const std::string& hash, const LoadedModel& at_hand) const {
  for (const LoadedModel& loaded : {at_hand, approved_}) {
    if (loaded && loaded.model().hash == hash) return loaded;
  }
  for (const auto& stored : unsaved_) {
    if (stored->model->hash == hash) return LoadedModel(*stored);
  }
  return LoadedModel(store_.get(hash));
}

// Puts the lineage's last entry in service. It reads the disk only for models that are not in memory.
void ModelManager::serve_last(const LoadedModel& at_hand) {
  const LoadedModel last = load(lineage_.entries.back().hash, at_hand);
  const auto approved = std::find_if(lineage_.entries.rbegin(), lineage_.entries.rend(),
                                     [](const Lineage::Entry& entry) { return entry.approved; });
  approved_ = approved == lineage_.entries.rend() ? last : load(approved->hash, last);
  absorbed_ = approved_.prepared == last.prepared
                  ? std::vector<double>()
                  : measure_distance(*approved_.prepared, *last.prepared).absorbed;
  in_service_ = last;
  std::erase_if(unsaved_, [&](const auto& stored) {
    return std::ranges::count(lineage_.entries, stored->model->hash, &Lineage::Entry::hash) == 0;
  });
  unsaved_.push_back(last.stored);
}

void ModelManager::install(const LoadedModel& model, bool approved) {
  // Automatic promotions would pile up without end, and a roll-back should go to what a person chose.
  if (!approved && !lineage_.entries.empty() && !lineage_.entries.back().approved)
    lineage_.entries.pop_back();
  lineage_.entries.push_back({model.model().hash, approved});
  is_lineage_unsaved_ = true;
  serve_last(model);
}

bool ModelManager::install_configured(const LoadedModel& model) {
  if (model.model().hash == lineage_.configured) return false;
  lineage_.configured = model.model().hash;
  install(model, true);
  return true;
}

void ModelManager::roll_back() {
  if (!can_roll_back()) throw Error("{} has had no other model", asset_);
  lineage_.entries.pop_back();
  is_lineage_unsaved_ = true;
  serve_last({});
}

void ModelManager::forget_all() {
  lineage_ = {};
  in_service_ = approved_ = {};
  is_lineage_unsaved_ = true;
}

void ModelManager::save() const {
  for (const auto& stored : unsaved_) store_.put(*stored);
  if (is_lineage_unsaved_) store_.save(asset_, lineage_);
}

void ModelManager::mark_saved() {
  unsaved_.clear();
  is_lineage_unsaved_ = false;
}

}  // namespace eigenwatch
