#include "core/monitor/prepared_model.h"

#include <utility>

#include "core/detect/prepared_mode.h"
#include "core/error.h"

namespace eigenwatch {

PreparedModel::PreparedModel(std::shared_ptr<const Model> source) : model(std::move(source)) {
  if (!model || model->modes.empty()) throw Error("only a fitted model can be prepared");
  for (std::size_t mode = 0; mode < model->modes.size(); ++mode)
    modes.push_back(std::make_shared<const PreparedMode>(*model, mode));
}

}  // namespace eigenwatch
