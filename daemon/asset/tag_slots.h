#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/model/model.h"
#include "ingest/decode/encoder.h"
#include "ingest/route/column_mapper.h"

namespace eigenwatch {

// The names of the columns in which the router delivers one asset's readings. It numbers them as they appear.
class TagSlots {
 public:
  [[nodiscard]] const std::vector<std::string>& names() const { return names_; }

  // For the slots of a checkpoint, which the router then announces again.
  void restore(std::vector<std::string> names) { names_ = std::move(names); }

  void add(std::string name) {
    if (announced_++ == names_.size()) names_.push_back(std::move(name));
    mapper_.reset();
    encoder_.reset();
  }

  // Moves the readings to their sensors' places. Call forget_model() before passing another model.
  void map_to(const Model& model, Readings& readings) {
    if (!mapper_) {
      Selection places;
      for (const std::string& name : names_) places.push_back(model.find_sensor(name));
      mapper_.emplace(std::move(places));
    }
    mapper_->map_columns(readings);
  }
  void forget_model() { mapper_.reset(); }

  // Appends the readings as a message of `asset`.
  void encode(const std::string& asset, const Readings& readings, std::string& out) {
    if (!encoder_) encoder_.emplace(asset, names_);
    encoder_->encode(readings, out);
  }

 private:
  std::vector<std::string> names_;
  std::size_t announced_ = 0;
  std::optional<ColumnMapper> mapper_;
  std::optional<MessageEncoder> encoder_;
};

}  // namespace eigenwatch
