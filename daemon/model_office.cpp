#include "daemon/model_office.h"

#include <algorithm>

#include "core/error.h"

namespace eigenwatch {

ReadyModel::ReadyModel(StoredModel source)
    : prepared(std::make_shared<PreparedModel>(source.model)),
      stored(std::make_shared<StoredModel>(std::move(source))) {}

const ReadyModel& ModelFiles::load(const AssetSettings& asset) {
  ReadyModel& model = loaded_[*asset.model];
  try {
    if (!model) model = ReadyModel(load_model(*asset.model));
  } catch (const Error& error) {
    throw Error("assets.{}.model: {}", asset.name, error.what());
  }
  return model;
}

ModelOffice::ModelOffice(const AssetSettings& asset, const ModelShelf& shelf, ModelFiles& files)
    : asset_(asset.name), shelf_(shelf), lineage_(shelf.lineage(asset.name)) {
  const ReadyModel configured = asset.model ? files.load(asset) : ReadyModel();
  const std::string hash = configured ? configured.model().hash : "";
  if (lineage_.configured != hash) {
    unsaved_ = !lineage_.entries.empty();
    lineage_.configured = hash;
    configured ? lineage_.entries.push_back({hash}) : lineage_.entries.clear();
  }
  if (lineage_.entries.empty()) return;
  in_service_ =
      lineage_.entries.back().hash == hash ? configured : ReadyModel(shelf.get(lineage_.entries.back().hash));
  approved_ = find_approved(lineage_, in_service_);
}

std::shared_ptr<const Model> ModelOffice::find_approved(const Lineage& lineage,
                                                        const ReadyModel& last) const {
  const auto entry = std::find_if(lineage.entries.rbegin(), lineage.entries.rend(),
                                  [](const auto& one) { return one.approved; });
  return entry == lineage.entries.rbegin() || entry == lineage.entries.rend() ? last.stored->model
                                                                              : shelf_.get(entry->hash).model;
}

void ModelOffice::shelve() const {
  if (in_service_) shelf_.put(*in_service_.stored);
  if (unsaved_) shelf_.save(asset_, lineage_);
}

void ModelOffice::move_to(Lineage lineage, const ReadyModel& model) {
  shelf_.put(*model.stored);
  std::shared_ptr<const Model> approved = find_approved(lineage, model);
  shelf_.save(asset_, lineage);
  lineage_ = std::move(lineage);
  approved_ = std::move(approved);
  in_service_ = model;
}

void ModelOffice::install(const ReadyModel& model, bool approved) {
  Lineage next = lineage_;
  // Automatic promotions would pile up without end, and a roll-back wants what a person chose.
  if (!approved && !next.entries.empty() && !next.entries.back().approved) next.entries.pop_back();
  next.entries.push_back({model.model().hash, approved});
  move_to(std::move(next), model);
}

bool ModelOffice::install_configured(const ReadyModel& model) {
  if (model.model().hash == lineage_.configured) return false;
  Lineage next = lineage_;
  next.configured = model.model().hash;
  next.entries.push_back({next.configured});
  move_to(std::move(next), model);
  return true;
}

void ModelOffice::roll_back() {
  if (lineage_.entries.size() < 2) throw Error("{} has had no other model", asset_);
  Lineage next = lineage_;
  next.entries.pop_back();
  const ReadyModel model(shelf_.get(next.entries.back().hash));
  move_to(std::move(next), model);
}

}  // namespace eigenwatch
