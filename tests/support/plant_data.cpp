#include "tests/support/plant_data.h"

#include <fmt/format.h>

#include <algorithm>

#include "core/error.h"
#include "core/text.h"

namespace eigenwatch::test {
namespace {

Model feed(Trainer trainer, const Rows& rows) {
  for (Index row = 0; row < rows.rows(); ++row)
    trainer.add(time_of(row), {rows.row(row).data(), static_cast<std::size_t>(rows.cols())});
  return trainer.finish();
}

std::optional<Index> row_with(const std::vector<Event>& events, const Event& alert, Change change) {
  const auto found = std::ranges::find_if(
      events, [&](const Event& event) { return event.id == alert.id && event.change == change; });
  return found == events.end() ? std::nullopt : std::optional(row_of(found->time));
}

}  // namespace

Time time_of(Index row) { return std::chrono::sys_days(2026y / 3 / 1) + row * 1s; }
Index row_of(Time time) { return (time - time_of(0)) / 1s; }

Rows simulate(std::uint64_t seed, Index rows, const std::function<void(Plant&, Index)>& steer) {
  Plant plant(seed);
  Rows result(rows, 12);
  for (Index row = 0; row < rows; ++row) {
    if (steer) steer(plant, row);
    std::ranges::copy(plant.next(), result.row(row).data());
  }
  return result;
}

Rows simulate(Site& site, Index rows) {
  Rows result(rows, site.names().size());
  for (Index row = 0; row < rows; ++row) std::ranges::copy(site.next(), result.row(row).data());
  return result;
}

Rows gaussian(std::uint64_t seed, Index rows, Index columns) {
  Random random(seed);
  Rows result(rows, columns);
  std::generate_n(result.data(), result.size(), [&] { return random.normal(); });
  return result;
}

const std::vector<std::string>& plant_names() {
  static const Plant plant(0);
  return plant.names();
}

double spread_of(std::size_t sensor) { return Plant(0).spread(sensor); }

Rows with_fault(Rows rows, InjectedFault fault) {
  fault.size *= spread_of(fault.sensor);
  Injector injector(fault);
  for (Index row = 0; row < rows.rows(); ++row)
    injector.apply({rows.row(row).data(), static_cast<std::size_t>(rows.cols())});
  return rows;
}

Rows with_column(const Rows& rows, const std::function<double(Index)>& value) {
  Rows wider(rows.rows(), rows.cols() + 1);
  wider.leftCols(rows.cols()) = rows;
  for (Index row = 0; row < rows.rows(); ++row) wider(row, rows.cols()) = value(row);
  return wider;
}

std::vector<std::string> names_for(Index columns) {
  std::vector<std::string> names = plant_names();
  while (std::ssize(names) < columns) names.push_back(fmt::format("extra{}", names.size() - 11));
  names.resize(columns);
  return names;
}

Model train(const Rows& rows, const FitOptions& options) {
  return feed({sensors_named(names_for(rows.cols())), options}, rows);
}

Model update(const Model& prior, const Rows& rows, const FitOptions& options) {
  return feed({std::make_shared<const Model>(prior), options}, rows);
}

std::shared_ptr<const PreparedModel> prepare(Model model) {
  return std::make_shared<PreparedModel>(std::make_shared<const Model>(std::move(model)));
}

const std::shared_ptr<const PreparedModel>& plant_model() {
  static const auto model = prepare(train(simulate(1, 3000)));
  return model;
}

std::vector<Event> Outcome::alerts() const {
  std::vector<Event> result;
  for (const Event& event : events) {
    if (event.change == Change::kCleared) continue;
    const auto known = std::ranges::find(result, event.id, &Event::id);
    (known == result.end() ? result.emplace_back() : *known) = event;
  }
  return result;
}

std::optional<Index> Outcome::raised_at(const Event& alert) const {
  return row_with(events, alert, Change::kRaised);
}
std::optional<Index> Outcome::cleared_at(const Event& alert) const {
  return row_with(events, alert, Change::kCleared);
}

double Outcome::anomalous_share() const {
  return static_cast<double>(std::ranges::count(assessments, true, &Assessment::anomalous)) /
         static_cast<double>(assessments.size());
}

std::string Outcome::story() const {
  std::string text;
  for (const Event& event : events) {
    text += fmt::format("{} {} {} {} {}\n", row_of(event.time), name_of(event.change), event.id,
                        name_of(event.cause), event.summary);
  }
  return text;
}

Outcome watch(Monitor& monitor, const Rows& rows, Index first_row) {
  Outcome outcome;
  for (Index row = 0; row < rows.rows(); ++row) {
    outcome.assessments.push_back(monitor.step(
        {time_of(first_row + row), {rows.row(row).data(), static_cast<std::size_t>(rows.cols())}}));
  }
  outcome.events.swap(monitor.events());
  return outcome;
}

Outcome watch(const Rows& rows, const std::shared_ptr<const PreparedModel>& model) {
  Monitor monitor("pump-1", model);
  return watch(monitor, rows);
}

std::string to_csv(const Rows& rows, Index first_row) {
  return to_csv(rows, names_for(rows.cols()), 1s, first_row);
}

std::string to_csv(const Rows& rows, const std::vector<std::string>& names, Duration period,
                   Index first_row) {
  std::string text = fmt::format("time,{}\n", fmt::join(names, ","));
  for (Index row = 0; row < rows.rows(); ++row) {
    text += format_time(time_of(0) + (first_row + row) * period);
    for (Index column = 0; column < rows.cols(); ++column) {
      text += ',';
      if (!is_missing(rows(row, column))) append_number(rows(row, column), text);
    }
    text += '\n';
  }
  return text;
}

std::string notes_of(const Model& model) { return fmt::format("{}", fmt::join(model.notes, "\n")); }

std::string error_of(const std::function<void()>& action) {
  try {
    action();
  } catch (const Error& error) {
    return error.what();
  }
  return "no error";
}

}  // namespace eigenwatch::test
