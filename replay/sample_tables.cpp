#include "replay/sample_tables.h"

#include <fmt/compile.h>

#include "io/user_text.h"

namespace eigenwatch {
namespace {

enum ScoreField : std::size_t { kT2, kSpe, kScore, kAnomalous, kAlert, kMode, kState, kScoreFields };

void format_scores(std::span<const double> row, std::string& line) {
  std::array<char, 128> text;  // three numbers of at most 24 characters, and a few words
  const auto whole = [&](ScoreField field) { return static_cast<unsigned>(row[field]); };
  line.append(text.data(), fmt::format_to(text.data(), FMT_COMPILE(",{},{},{},{},{},{},{}"), row[kT2],
                                          row[kSpe], static_cast<float>(row[kScore]), whole(kAnomalous),
                                          whole(kAlert), whole(kMode), kNames<Activity>[whole(kState)]));
}

void format_validated(std::span<const double> row, std::string& line) {
  append_fields(row.first(row.size() / 2), line);
  for (const double estimated : row.last(row.size() / 2)) line += estimated == 1 ? ",1" : ",0";
}

std::string validated_header(const Model& model) {
  std::string line = "time";
  for (const Sensor& sensor : model.sensors) line += ',' + csv_field(sensor.name);
  for (const Sensor& sensor : model.sensors) line += ',' + csv_field(sensor.name + " estimated");
  return line;
}

}  // namespace

SampleTables::SampleTables(const Model& model, OutputFile* scores, OutputFile* validated) {
  if (scores != nullptr)
    scores_.emplace(*scores, "time,t2,spe,score,anomalous,alert,mode,state", format_scores);
  if (validated != nullptr) validated_.emplace(*validated, validated_header(model), format_validated);
}

void SampleTables::add_scores(Time time, const Assessment& assessment, const PcaStatistics& pca_statistics) {
  const std::span<double> row = scores_->add(time, kScoreFields);
  row[kT2] = pca_statistics.t2;
  row[kSpe] = pca_statistics.spe;
  row[kScore] = assessment.score;
  row[kAnomalous] = assessment.anomalous ? 1 : 0;
  row[kAlert] = assessment.alert ? 1 : 0;
  row[kMode] = static_cast<double>(assessment.mode + 1);
  row[kState] = static_cast<int>(assessment.activity);
}

void SampleTables::add_validated(Time time, const Monitor& monitor) {
  const std::size_t sensors = monitor.model().sensors.size();
  const std::span<double> row = validated_->add(time, 2 * sensors);
  for (std::size_t sensor = 0; sensor < sensors; ++sensor) {
    const Validated validated = monitor.validated(sensor);
    row[sensor] = validated.value;
    row[sensors + sensor] = validated.estimated ? 1 : 0;
  }
}

void SampleTables::finish() {
  if (scores_) scores_->finish();
  if (validated_) validated_->finish();
}

}  // namespace eigenwatch
