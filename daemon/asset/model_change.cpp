#include "daemon/asset/model_change.h"

#include "core/train/revision.h"
#include "daemon/asset/asset_actions.h"

namespace eigenwatch {

ModelChange::ModelChange(const LiveAsset& asset, Action action)
    : action_(std::move(action)),
      settings_(asset.settings()),
      models_(asset.models()),
      lineage_before_(models_.lineage()),
      is_needed_(!asset.problem().empty()) {
  if (action_.type != ActionType::kReload) require_watching(asset);
  if (action_.type == ActionType::kReload && !settings_.model && !is_needed_)
    throw Error("{} learns its model, and has no file to reload", asset.name());
  if (action_.type != ActionType::kPromote) return;
  if (!asset.adaptation().candidate()) throw Error("{} has no candidate yet", asset.name());
  candidate_ = asset.adaptation().candidate()->model;
}

void ModelChange::reload() {
  ModelCache cache;
  if (models_.is_damaged()) {
    models_.reopen_afresh(settings_, cache);
    if (models_.is_damaged()) throw Error("{}", models_.damage());
  } else if (settings_.model) {
    models_.install_configured(cache.load(settings_.name, *settings_.model));
  }
}

void ModelChange::prepare() {
  if (action_.type == ActionType::kReload) reload();
  if (action_.type == ActionType::kPromote) models_.install(candidate_, true);
  if (action_.type == ActionType::kRollback) models_.roll_back();
  if (action_.type == ActionType::kRetire) {
    Model revised = revision_of(models_.in_service().model());
    retire(revised, require_sensor(revised, action_.sensor));
    models_.install(LoadedModel(encode_model(std::move(revised))), true);
  }
  models_.save();
  models_.mark_saved();
}

std::string ModelChange::apply(LiveAsset& asset) {
  if (asset.models().lineage() != lineage_before_) {
    asset.save_models_again();  // over what prepare() has written
    throw Error("{} got another model meanwhile, so nothing was changed; look at it and ask again",
                asset.name());
  }
  if (!is_needed_ && models_.lineage() == lineage_before_) {
    return fmt::format(
        "The model file has not changed, so model {} stays in service. Use `asset rollback` to go back to an "
        "earlier one.",
        short_hash(models_.in_service().model().hash));
  }
  const CandidateTrainer* trainer = asset.adaptation().trainer();
  const bool cancels_accept = trainer != nullptr && trainer->plan().accept_all;
  asset.replace_models(std::move(models_), *from_name<ModelReason>(name_of(action_.type)), action_.by);
  if (asset.state() == AssetState::kLearning) return "It learns a new model.";
  require_watching(asset);
  return fmt::format(
      "Model {} is in service.{}", short_hash(asset.monitor()->model().hash),
      cancels_accept ? " The `accept` that was under way has been cancelled: give it again." : "");
}

}  // namespace eigenwatch
