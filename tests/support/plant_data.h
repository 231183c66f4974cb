#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "core/monitor/monitor.h"
#include "core/simulate/injection.h"
#include "core/simulate/plant.h"
#include "core/simulate/site.h"
#include "core/train/trainer.h"

// Simulated data, and shortcuts from it to models and events.
namespace eigenwatch::test {

using namespace std::chrono_literals;

// Row `row` is this many seconds after 2026-03-01T00:00:00Z.
Time time_of(Index row);
Index row_of(Time time);

// `steer` may change the plant before each row.
Rows simulate(std::uint64_t seed, Index rows, const std::function<void(Plant&, Index)>& steer = {});
Rows simulate(Site& site, Index rows);
Rows gaussian(std::uint64_t seed, Index rows, Index columns);

const std::vector<std::string>& plant_names();
double spread_of(std::size_t sensor);

// `fault.size` is in the sensor's standard deviations.
Rows with_fault(Rows rows, InjectedFault fault);
Rows with_column(const Rows& rows, const std::function<double(Index)>& value);

// The plant's names, or past twelve columns "extra1" and so on.
std::vector<std::string> names_for(Index columns);

Model train(const Rows& rows, const FitOptions& options = {});
Model update(const Model& prior, const Rows& rows, const FitOptions& options = {});
std::shared_ptr<const PreparedModel> prepare(Model model);

// Fitted on 3,000 normal rows of the plant.
const std::shared_ptr<const PreparedModel>& plant_model();

struct Outcome {
  std::vector<Assessment> assessments;
  std::vector<Event> events;

  // The last diagnosis of each alert, in the order they were raised.
  [[nodiscard]] std::vector<Event> alerts() const;
  [[nodiscard]] std::optional<Index> raised_at(const Event& alert) const;
  [[nodiscard]] std::optional<Index> cleared_at(const Event& alert) const;
  [[nodiscard]] double anomalous_share() const;
  [[nodiscard]] std::string story() const;  // for failure messages, and for comparing runs
};

Outcome watch(Monitor& monitor, const Rows& rows, Index first_row = 0);
Outcome watch(const Rows& rows, const std::shared_ptr<const PreparedModel>& model = plant_model());

std::string to_csv(const Rows& rows, Index first_row = 0);
std::string to_csv(const Rows& rows, const std::vector<std::string>& names, Duration period = 1s,
                   Index first_row = 0);
std::string notes_of(const Model& model);

// The message of the Error that `action` throws, or "no error".
std::string error_of(const std::function<void()>& action);

}  // namespace eigenwatch::test
