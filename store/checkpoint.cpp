#include "store/checkpoint.h"

#include "io/digest.h"
#include "store/alert_fields.h"
#include "store/checksummed_file.h"
#include "store/factor_fields.h"

namespace eigenwatch::stored {

void describe(auto& field, RunningGate& gate) {
  field("stopped", gate.stopped);
  field("restarted", gate.restarted);
}

void describe(auto& field, ModeTracker::State& mode) {
  field("current", mode.current);
  field("lead", mode.lead);
  field("excused", mode.transition_samples);
  field("settled", mode.settled);
  field("arriving", mode.arriving);
}

void describe(auto& field, DataChecks::Record& record) {
  field("missing", record.missing);
  field("impossible", record.impossible);
  field("hold_limit", record.hold_limit);
}

void describe(auto& field, DataChecks::State& state) {
  field("last", Packed{state.last});
  field("still", Packed{state.still});
  field("good", Packed{state.good});
  field("records", state.records);
}

void describe(auto& field, History& history) {
  field("sensors", history.sensors);
  field("end", history.end);
  field("opening", history.opening);
  field("values", Packed{history.values});
  field("times", Packed{history.times});
  field("follows", Packed{history.follows});
}

void describe(auto& field, SampleScorer::State& scores) {
  field("lags", Packed{scores.lags});
  for (std::size_t c = 0; c < kSensorChannels.size(); ++c)
    field(kSensorChannels[c].name, Packed{scores.evidence.sensor[c]});
  field("asset", scores.evidence.asset);
}

void describe(auto& field, Rebaselining& rebaselining) {
  field("sensor", rebaselining.sensor);
  field("sum", rebaselining.sum);
  field("count", rebaselining.count);
}

void describe(auto& field, TimingAlerts::State& state) {
  field("last_time", state.last_time);
  field("last_step_ns", state.last_step);
  field("slow_steps", state.slow_steps);
  field("gap_excused", state.is_silence_suppressed);
}

void describe(auto& field, NoiseChart::State& state) {
  field("sums", Packed{state.sums});
  field("filled", state.filled);
  field("recent", Packed{state.recent});
  field("usual", Packed{state.usual});
}

void describe(auto& field, JumpChart::Jump& jump) {
  field("sensor", jump.sensor);
  field("sample", jump.sample);
  field("due", jump.due);
}

void describe(auto& field, RelationsChart::State& state) {
  field("recent", state.recent);
  field("usual", state.usual);
  field("recent_distance", state.recent_distance);
  field("usual_distance", state.usual_distance);
  field("count", state.count);
}

void describe(auto& field, OffsetChart::State& state) {
  field("sums", Packed{state.filter.sums});
  field("starts", Packed{state.filter.starts});
  field("blocks", state.filter.blocks);
  field("filled", state.filter.filled);
  field("variance", Packed{state.variance});
  field("pending", Packed{state.pending});
  field("trusted_from", Packed{state.trusted_from});
  field("widening", state.widening);
}

void describe(auto& field, ChartBank::State& state) {
  field("charts", state.charts);
  field("last_time", state.last_time);
  field("last", Packed{state.last});
  field("has_half", state.has_half);
  field("outlier", state.outlier);
  field("outlier_samples", state.outlier_samples);
  field("region", state.region);
}

void describe(auto& field, ProcessAlerts::State& state) {
  field("excess", state.excess);
  field("since", state.since);
}

void describe(auto& field, AlertSet::Cleared& cleared) {
  field("subject", cleared.subject);
  field("recovered", cleared.recovered);
  field("linger", cleared.linger);
}

void describe(auto& field, AlertSet::State& state) {
  field("open", state.alerts);
  field("recent_ids", state.recent_ids);
  field("cleared", state.cleared);
}

void describe(auto& field, MonitorState& state) {
  if (field.kReading && is_format_1_monitor(field.json)) return read(migrate_monitor(field.json), state);
  field("timing", state.timing);
  field("gate", state.gate);
  field("mode", state.mode);
  field("data", state.data);
  field("history", state.history);
  field("scores", state.scores);
  field("noise", state.noise);
  field("jumps", state.jumps);
  field("relations", state.relations);
  field("charts", state.charts);
  field("asset", state.asset);
  field("alerts", state.alerts);
  field("rebaselining", state.rebaselining);
}

void describe(auto& field, Aligner::Tag& tag) {
  field("mean", tag.mean);
  field("usable", tag.usable);
  field("mentioned", tag.mentioned);
  field("last_time", tag.last_time);
}

void describe(auto& field, Aligner::PendingReadings& readings) {
  field("time", readings.time);
  field("first", readings.first);
  field("values", Packed{readings.values});
}

void describe(auto& field, Aligner::State& state) {
  field("tags", state.tags);
  field("last", Packed{state.last});
  field("all_heard", state.last_complete);
  field("awaited", state.awaited);
  field("newest", state.newest);
  field("opened", state.opened);
  field("emitted", state.emitted);
  field("stamp", state.stamp);
  field("open", state.open);
  field("grid", state.grid);
  field("sparse", state.sparse);
  field("pace", state.pace);
  field("restarts", state.restarts);
  field("doubtful", state.pending);
  field("doubtful_times", state.pending_times);
  field("seen", Packed{state.seen});
  field("accepted", state.accepted);
  field("resending", state.resending);
}

void describe(auto& field, Window& window) {
  field("number", window.number);
  field("values", Packed{window.values});
  field("times", Packed{window.times});
  field("follows", window.follows);
}

void describe(auto& field, PlausibleRange& range) {
  field("low", range.low);
  field("high", range.high);
}

void describe(auto& field, StreamFactor& stream) {
  Factor whole = stream.whole();
  field("factor", whole);
  if (field.kReading) stream.lanes = {whole, Factor(whole.columns())};
  field("offered", stream.offered);
  field("ranges", stream.ranges);
  field("codes", stream.codes);
  field("empty", stream.empty);
  field("ever_filled", stream.ever_filled);
}

void describe(auto& field, TrainerState& state) {
  field("rows_read", state.rows_read);
  field("stopped_rows", state.stopped_rows);
  field("absurd_rows", state.absurd_rows);
  field("from", state.from);
  field("to", state.to);
  field("gate", state.gate);
  field("reservoir", state.reservoir);
  field("window", state.window);
  field("stream", state.stream);
}

void describe(auto& field, SampleSeries& series) {
  std::vector<Time> times;
  std::vector<float> scores;
  std::vector<std::uint32_t> modes;
  std::vector<SensorSet> held;
  for (const SampleSeries::Point& point : series.points) {
    times.push_back(point.time);
    scores.push_back(point.score);
    modes.push_back(point.mode);
    held.push_back(point.excluded ? *point.excluded : SensorSet());
  }
  field("width", series.width);
  field("values", Packed{series.values});
  field("times", Packed{times});
  field("scores", Packed{scores});
  field("modes", Packed{modes});
  field("held", held);
  for (std::size_t i = 0; field.kReading && i < times.size(); ++i) {
    series.points.push_back({times[i], scores.at(i), modes.at(i),
                             held.at(i).empty() ? nullptr : std::make_shared<SensorSet>(held[i])});
  }
}

void describe(auto& field, Checkpoint::Rebaseline& rebaseline) {
  field("sensor", rebaseline.sensor);
  field("samples", rebaseline.samples);
  field("by", rebaseline.by);
}

void describe(auto& field, Checkpoint::Watching& watching) {
  field("model", watching.model);
  field("monitor", watching.monitor);
  field("aligner", watching.aligner);
  field("rebaselines", watching.rebaselines);
  field("recent", watching.recent);
  field("overview", watching.overview);
  field("stride", watching.stride);
}

void describe(auto& field, Checkpoint::Adapting& adapting) {
  field("candidate", adapting.candidate);
  field("accepted", adapting.accepted);
  field("samples", adapting.plan.samples);
  field("forget", adapting.plan.forget);
  field("accept_all", adapting.plan.accept_all);
  if (!field.kReading || field.json.contains("accepted_sensor"))
    field("accepted_sensor", adapting.plan.accepted_sensor);
  field("gathered", adapting.gathered);
}

void describe(auto& field, Checkpoint::Learning& learning) {
  field("terms", learning.terms);
  field("held", learning.deferred);
  field("unheard", Packed{learning.not_reported});
  field("period_ns", learning.period);
  field("aligner", learning.aligner);
  field("gathered", learning.gathered);
}

void describe(auto& field, Checkpoint& checkpoint) {
  field("asset", checkpoint.asset);
  field("sequence", checkpoint.sequence);
  field("slots", checkpoint.slots);
  field("watching", checkpoint.watching);
  field("adapting", checkpoint.adapting);
  field("learning", checkpoint.learning);
}

}  // namespace eigenwatch::stored

namespace eigenwatch {
namespace {

constexpr std::string_view kCheckpointKind = "eigenwatch checkpoint";

Path checkpoint_file(const Path& state_dir, const std::string& asset) {
  return checkpoint_folder(state_dir) / (file_name_for(asset) + ".checkpoint");
}

}  // namespace

Json to_json(const Checkpoint& checkpoint) { return stored::write(checkpoint); }

Checkpoint checkpoint_in(const Json& json) {
  Checkpoint checkpoint;
  stored::read(json, checkpoint);
  return checkpoint;
}

Path checkpoint_folder(const Path& state_dir) { return state_dir / "checkpoints"; }

std::size_t save_checkpoint(const Path& state_dir, const Checkpoint& checkpoint, bool durable) {
  return write_sealed(checkpoint_file(state_dir, checkpoint.asset), kCheckpointKind, to_json(checkpoint),
                      durable);
}

std::optional<Checkpoint> load_checkpoint(const Path& state_dir, const std::string& asset) {
  const std::optional<Json> json = read_sealed(checkpoint_file(state_dir, asset), kCheckpointKind);
  if (!json) return std::nullopt;
  Checkpoint checkpoint = checkpoint_in(*json);
  stored::require(checkpoint.asset == asset, "this asset's checkpoint");
  return checkpoint;
}

}  // namespace eigenwatch
