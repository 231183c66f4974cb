#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "core/model/model.h"
#include "store/alert_index.h"

namespace eigenwatch {

// Which of an asset's sensors are out for maintenance, or the whole of it, and until when.
class Maintenance {
 public:
  using Orders = std::map<std::string, MaintenanceOrder>;  // by sensor, or "" for the whole asset

  explicit Maintenance(Orders orders) : orders_(std::move(orders)) {}

  // These return what was done, or throw an Error that says why not. `model` is null if there is none. The
  // action's sensor, which may be an alias, is given the name that the order is kept under.
  std::string begin(Action& action, const Model* model);
  std::string end(Action& action, const Model* model);

  // Ends the orders whose time is up, and those of sensors that `model` no longer watches.
  std::vector<ActionRecord> end_expired(const std::string& asset, Time now, const Model* model);

  [[nodiscard]] const Orders& orders() const { return orders_; }
  [[nodiscard]] bool empty() const { return orders_.empty(); }
  [[nodiscard]] bool covers_asset() const { return !orders_.empty() && orders_.begin()->first.empty(); }
  [[nodiscard]] std::size_t sensor_count() const { return orders_.size() - (covers_asset() ? 1 : 0); }
  [[nodiscard]] SensorSet sensors_in(const Model& model) const;

 private:
  Orders orders_;
};

}  // namespace eigenwatch
