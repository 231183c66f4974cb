#include "web/trend_json.h"

#include <algorithm>
#include <cmath>

#include "core/monitor/scored_series.h"

namespace eigenwatch {
namespace {

// Rounds a value to the digits that a chart of this scale can show. Null if it cannot be drawn.
Json drawn(double value, double scale) {
  if (!(std::abs(value) < kAbsurd)) return {};
  const double steps = scale > 0 && scale < kAbsurd ? std::pow(10, 3 - std::floor(std::log10(scale))) : 0;
  return steps > 0 ? std::round(value * steps) / steps : value;
}

template <typename Value>
Json column(std::size_t size, Value value) {
  Json::array_t values(size);
  for (std::size_t i = 0; i < size; ++i) values[i] = value(i);
  return values;
}

Json scores_and_sensors(const Model& model, const SampleSeries& series, const SensorSet& sensors,
                        const ScoredSeries& traced) {
  Json shown = Json::array();
  for (std::size_t k = 0; k < sensors.size(); ++k) {
    const Sensor& sensor = model.sensors[sensors[k]];
    const double scale = model.modes.front().relationships.unit[static_cast<Index>(sensors[k])] / 10;
    const auto reading = [&](std::size_t i) {
      const double value = series.sample(i)[sensors[k]];
      return std::ranges::count(sensor.missing_codes, value) > 0 ? Json() : drawn(value, scale);
    };
    shown.push_back({{"name", sensor.name},
                     {"description", sensor.description},
                     {"unit", sensor.unit},
                     {"uncertainty", drawn(traced.uncertainty[k], traced.uncertainty[k] * 10)},
                     {"readings", column(series.size(), reading)},
                     {"estimates", column(series.size(), [&](std::size_t i) {
                        return drawn(traced.estimates[k][i], scale);
                      })}});
  }
  const auto milliseconds = [&](std::size_t i) {
    return std::chrono::floor<std::chrono::milliseconds>(series.points[i].time).time_since_epoch().count();
  };
  return {{"time", column(series.size(), milliseconds)},
          {"score", column(series.size(), [&](std::size_t i) { return drawn(series.points[i].score, 10); })},
          {"sensors", std::move(shown)}};
}

}  // namespace

Json trend_json(const PreparedModel& model, const SampleSeries& series, const SensorSet& sensors) {
  const ScoredSeries traced = score_series(model, series, sensors);
  Json json = scores_and_sensors(*model.model, series, sensors, traced);
  const std::vector<Mode>& modes = model.model->modes;
  for (const auto& [name, statistic] : {std::pair{"t2", &PcaStatistics::t2}, {"spe", &PcaStatistics::spe}}) {
    const auto precise = [member = statistic](const PcaStatistics& of) {
      return drawn(of.*member, of.*member);
    };
    json[name] = column(series.size(), [&](std::size_t i) { return precise(traced.pca_statistics[i]); });
    json[std::string(name) + "_limit"] = column(series.size(), [&](std::size_t i) {
      return precise(
          modes[series.points[i].mode < modes.size() ? series.points[i].mode : 0].pca_statistics_limits);
    });
  }
  json["components"] = column(traced.components.size(), [&](std::size_t i) {
    return Json::array({drawn(traced.components[i][0], traced.ellipse[0]),
                        drawn(traced.components[i][1], traced.ellipse[1])});
  });
  json["ellipse"] = traced.ellipse;
  return json;
}

Json onset_json(const PreparedModel& model, const SampleSeries& series,
                const AlertTrendScheduler::Subject& subject) {
  SensorSet suspects;
  for (const std::string& name : subject.suspects) {
    if (const auto sensor = model.model->find_sensor(name)) suspects.push_back(*sensor);
  }
  ScoredSeries traced;
  if (subject.is_sensor_alert) {
    // Each one's estimate is what would hold if it were the one at fault.
    for (const std::size_t sensor : suspects) {
      SampleSeries alone = series;
      for (SampleSeries::Point& point : alone.points) {
        if (!point.excluded || sensor == suspects.front()) continue;
        SensorSet others = *point.excluded;
        std::erase(others, suspects.front());
        point.excluded = std::make_shared<SensorSet>(std::move(others));
      }
      ScoredSeries own = score_series(model, alone, {sensor}, sensor);
      traced.estimates.push_back(std::move(own.estimates[0]));
      traced.uncertainty.push_back(own.uncertainty[0]);
    }
  } else {
    traced = score_series(model, series, suspects);
  }
  return scores_and_sensors(*model.model, series, suspects, traced);
}

}  // namespace eigenwatch
