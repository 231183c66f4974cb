#include "core/train/outliers.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "core/parallel.h"
#include "core/reading.h"
#include "core/residual/reconstruction.h"
#include "core/statistics.h"
#include "core/text.h"
#include "core/train/folds.h"
#include "core/train/imputation.h"
#include "core/tuning.h"

namespace eigenwatch {
namespace {

// Readings marked for removal. Their whole rows go, unless that would cost too many.
class Removal {
 public:
  explicit Removal(TrainingSet& set) : set_(set), kept_(set.rows(), true) {}

  void reading(Index row, Index column) {
    set_.values(row, column) = kNoValue;
    kept_[row] = false;
  }

  void rows(Span span) { stretches_.push_back(span); }

  Index apply() {
    const Index spoiled = std::ranges::count(kept_, false);
    if (spoiled * 4 > set_.rows()) kept_.assign(kept_.size(), true);
    for (const Span& span : stretches_) std::fill_n(kept_.begin() + span.first, span.count, false);
    const Index dropped = std::ranges::count(kept_, false);
    if (dropped > 0) set_ = set_.subset(kept_);
    return std::max(spoiled, dropped);
  }

 private:
  TrainingSet& set_;
  std::vector<bool> kept_;
  std::vector<Span> stretches_;
};

std::string describe(const TrainingSet& set, Span span, bool timed) {
  return fmt::format("{} {}", count_of(span.count, "row"),
                     format_range(set.times[span.first], set.times[span.end() - 1], timed));
}

void note_readings(std::size_t count, std::string_view what, const std::set<std::string>& names,
                   Notes& notes) {
  if (count == 0) return;
  notes.push_back(
      fmt::format("Left out {}, of {}.", count_of(count, what), list_of({names.begin(), names.end()})));
}

// Stretches in which no sensor changes, unless that is normal for this history.
std::vector<Span> frozen_stretches(const TrainingSet& set) {
  std::vector<bool> frozen(set.rows());
  for (Index row = 1; row < set.rows(); ++row) {
    const auto now = set.values.row(row).array();
    frozen[row] = (now == set.values.row(row - 1).array() || now.isNaN()).all();
  }
  std::vector<Span> runs = runs_of(frozen);
  std::erase_if(runs, [](const Span& run) { return run.count < tuning::kLeastFrozen; });
  return std::ranges::count(frozen, true) * 2 > set.rows() ? std::vector<Span>() : runs;
}

// A constant run far longer than all the column's others. Two such runs count as normal behaviour.
std::vector<Span> stuck_stretches(const TrainingSet& set, Index column) {
  std::vector<Span> runs = set.constant_runs(column);
  std::ranges::sort(runs, std::greater(), &Span::count);
  const Index usual = runs.size() > 1 ? runs[1].count : 1;
  std::erase_if(runs, [&](const Span& run) {
    // A run that fills most of the history is normal too, unless the sensor never changed again.
    const bool is_normal =
        run.count * 2 > set.rows() && (run.end() < set.rows() || run.first < tuning::kLeastStuck);
    // Several readings at exactly zero are a stop, which clustering deals with. One alone has failed.
    const auto zeros = set.values.middleRows(run.first, run.count).array() == 0;
    const auto is_stop = [&] {
      return set.values(run.first, column) == 0 &&
             (zeros.colwise().all() && (set.values.array() != 0).colwise().any()).count() > 1;
    };
    return run.count < std::max(tuning::kLeastStuck, 10 * usual) || is_normal || is_stop();
  });
  return runs;
}

// Whether one sensor came to rest just as another started, as when a standby pump takes over. A failing probe
// stops alone.
bool is_handover(const Span& run, const std::vector<std::vector<Span>>& runs) {
  const auto adjoins = [&](const Span& other) {
    return std::min(std::abs(other.end() - run.first), std::abs(run.end() - other.first)) <=
           tuning::kSameOnset;
  };
  return std::ranges::any_of(runs, [&](const auto& column) { return std::ranges::any_of(column, adjoins); });
}

// Each reading's residual under a fit that saw neither its block nor the neighbouring ones, so that a faulty
// stretch cannot make itself look normal.
Eigen::MatrixXf held_out_residuals(const TrainingSet& set, const Vector& unit, std::size_t threads) {
  const Vector gain = (unit.array() > 0).select(unit.cwiseInverse(), 0.0);
  const std::vector<Span> blocks = fold_blocks(set.rows(), set.columns());
  const std::size_t reach = blocks.size() > 4 ? 1 : 0;
  const Folds folds(completed(set.values), blocks, Factor(set.columns()), threads);
  Eigen::MatrixXf residuals(set.rows(), set.columns());
  for_each_index(blocks.size(), threads, [&](std::size_t b) {
    Floats sample(kernels::padded(set.columns()));
    const Factor rest = folds.without(b - std::min(b, reach), std::min(b + reach, blocks.size() - 1));
    const Precision precision(rest.covariance_root(gain),
                              Vector::Constant(set.columns(), ridge(rest.rows, set.columns())));
    Reconstruction reconstruction(precision);
    const Vector mean = rest.mean();
    for (Index row = blocks[b].first; row < blocks[b].end(); ++row) {
      for (Index i = 0; i < set.columns(); ++i) {
        sample[i] = gain[i] > 0 ? static_cast<float>((set.values(row, i) - mean[i]) * gain[i]) : 0;
      }
      const float* standardized = reconstruction.solve(sample.data(), {}).standardized;
      residuals.row(row) = Eigen::Map<const Eigen::RowVectorXf>(standardized, set.columns());
    }
  });
  residuals = residuals.array().isNaN().select(0, residuals);
  return residuals;
}

struct Outlying {
  // For each column, the rows in which it is outlying and the worst of its row.
  std::vector<std::vector<bool>> columns;
  std::vector<bool> apart;  // the rows where that is far beyond even a heavy tail
};

Outlying find_outlying(const TrainingSet& set, const Vector& unit, std::size_t threads) {
  Eigen::MatrixXf residuals = held_out_residuals(set, unit, threads);
  Eigen::VectorXf limits(set.columns());
  Eigen::VectorXf tail_ends(set.columns());
  for_each_index(set.columns(), threads, [&](Index column) {
    auto residual = residuals.col(column);
    residual = (residual.array() - median(std::vector<float>(residual.begin(), residual.end()))).abs();
    std::vector<float> sizes(residual.begin(), residual.end());
    constexpr double kUpperQuartileOfNormal = 1.15;
    // A coarse sensor can sit on one value most of the time, so its quartile says too little.
    const bool coarse = set.constant_runs(column).size() * 20 > sizes.size() || unit[column] == 0;
    const double spread = std::max(quantile(sizes, 0.75) / kUpperQuartileOfNormal, coarse ? 1.0 : 0.1);
    limits[column] = static_cast<float>(tuning::kOutlying * spread);
    tail_ends[column] = static_cast<float>(tuning::kBeyondTail * quantile(sizes, 0.97));
  });
  Outlying outlying{{static_cast<std::size_t>(set.columns()), std::vector<bool>(set.rows())},
                    std::vector<bool>(set.rows())};
  for (Index row = 0; row < set.rows(); ++row) {
    const auto sizes = residuals.row(row).transpose().array();
    Index worst = 0;
    if ((sizes > limits.array()).select(sizes, 0).maxCoeff(&worst) == 0) continue;
    outlying.columns[worst][row] = true;
    outlying.apart[row] = sizes[worst] > tail_ends[worst];
  }
  return outlying;
}

// One round of remove_outliers.
Index remove_worst(TrainingSet& set, const std::vector<Sensor>& sensors, const Vector& unit,
                   const FitOptions& options, std::set<std::string>& spiking, std::size_t& spikes,
                   Notes& notes) {
  const Outlying found = find_outlying(set, unit, options.threads);
  const std::vector<std::vector<bool>>& outlying = found.columns;
  std::vector<bool> any(set.rows());
  for (const auto& column : outlying)
    std::transform(column.begin(), column.end(), any.begin(), any.begin(), std::logical_or());

  // A stretch is mostly outlying, where scattered spikes are not.
  std::vector<Span> stretches = runs_of(any, tuning::kEpisodeBridge);
  std::erase_if(stretches, [&](const Span& span) {
    const Index hits = std::count(any.begin() + span.first, any.begin() + span.end(), true);
    return hits < 4 * tuning::kLongestSpike || hits * 2 < span.count;
  });
  Index faulty_rows = 0;
  for (const Span& span : stretches) faulty_rows += span.count;
  if (stretches.size() > tuning::kMostFaultyStretches || faulty_rows * 3 > set.rows()) stretches.clear();

  Removal removal(set);
  for (const Span& span : stretches) {
    const auto hits = [&](const std::vector<bool>& column) {
      return std::count(column.begin() + span.first, column.begin() + span.end(), true);
    };
    const auto worst = std::ranges::max_element(outlying, {}, hits) - outlying.begin();
    notes.push_back(
        fmt::format("Left out {}, where the sensors disagree far more than elsewhere, {} most of all.",
                    describe(set, span, options.timed), sensors[worst].name));
    removal.rows(span);
    std::fill_n(any.begin() + span.first, span.count, true);
  }
  for (const Span& run : runs_of(any)) {
    for (Index column = 0; column < set.columns() && run.count <= tuning::kLongestSpike; ++column) {
      for (Index row = run.first; row < run.end(); ++row) {
        if (!outlying[column][row] || !found.apart[row]) continue;
        removal.reading(row, column);
        spiking.insert(sensors[column].name);
        ++spikes;
      }
    }
  }
  return removal.apply();
}

}  // namespace

bool remove_bad_data(TrainingSet& set, const std::vector<Sensor>& sensors, const FitOptions& options,
                     Notes& notes) {
  const std::size_t earlier_notes = notes.size();
  Removal frozen(set);
  Index frozen_rows = 0;
  for (const Span& span : frozen_stretches(set)) {
    frozen.rows(span);
    frozen_rows += span.count;
  }
  frozen.apply();
  if (frozen_rows > 0) {
    notes.push_back(fmt::format("Left out {} in which every reading is frozen or missing.",
                                count_of(frozen_rows, "row")));
  }

  Removal removal(set);
  std::vector<std::vector<Span>> runs(set.columns());
  for (Index column = 0; column < set.columns(); ++column) {
    if (sensors[column].related()) runs[column] = stuck_stretches(set, column);
  }
  for (Index column = 0; column < set.columns(); ++column) {
    for (const Span& span : runs[column]) {
      if (is_handover(span, runs)) continue;
      notes.push_back(fmt::format("Left out {} where it is stuck, in {}.", sensors[column].name,
                                  describe(set, span, options.timed)));
      for (Index row = span.first; row < span.end(); ++row) removal.reading(row, column);
    }
  }
  const bool subtle = notes.size() > earlier_notes;

  std::size_t impossible = 0;
  std::set<std::string> names;
  std::vector<PlausibleRange> ranges(set.columns());
  for_each_index(set.columns(), options.threads,
                 [&](Index column) { ranges[column] = plausible_range(set.known(column)); });
  for (Index row = 0; row < set.rows(); ++row) {
    for (Index column = 0; column < set.columns(); ++column) {
      const double reading = set.values(row, column);
      if (ranges[column].contains(reading) || is_missing(reading) || !sensors[column].related()) continue;
      removal.reading(row, column);
      names.insert(sensors[column].name);
      ++impossible;
    }
  }
  note_readings(impossible, "implausible reading", names, notes);
  removal.apply();
  return subtle;
}

Index remove_outliers(TrainingSet& set, const std::vector<Sensor>& sensors, const Vector& unit,
                      const FitOptions& options, Notes& notes) {
  constexpr int kRounds = 3;  // large outliers hide smaller ones
  Index touched = 0;
  std::size_t spikes = 0;
  std::set<std::string> spiking;
  for (int round = 0; round < kRounds && set.rows() >= std::max(tuning::kLeastRowsToJudge, 3 * set.columns());
       ++round) {
    const Index removed = remove_worst(set, sensors, unit, options, spiking, spikes, notes);
    touched += removed;
    if (removed * 1000 < set.rows()) break;
  }
  note_readings(spikes, "spike", spiking, notes);
  return touched;
}

}  // namespace eigenwatch
