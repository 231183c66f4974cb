#pragma once

#include <cstddef>
#include <cstdint>

// The constants that decide what is learnt, detected or reported. docs/method.md explains the method that
// they belong to, and docs/quality.md how they were chosen. Times are in samples, and scores in units of a
// limit.
namespace eigenwatch::tuning {

// ---- Training

// A training reading is discarded this many usual ranges outside the usual range.
inline constexpr double kPlausibleSpans = 5;
// A sensor needs readings in this share of the rows.
inline constexpr double kLeastKnownShare = 0.2;
// A tag with no more values than this, that moves once in so many rows or less, is a set-point.
inline constexpr std::size_t kMostSetPoints = 5;
inline constexpr std::size_t kRowsPerSetPointMove = 200;
// An outlier lies this many robust standard deviations out, and kBeyondTail times the 97th percentile.
inline constexpr double kOutlying = 8;
inline constexpr double kBeyondTail = 5;
// Fewer rows than this cannot show an outlier.
inline constexpr std::ptrdiff_t kLeastRowsToJudge = 100;
// A longer run of outliers is no spike.
inline constexpr std::ptrdiff_t kLongestSpike = 2;
// Outliers this close are one faulty stretch. More stretches than kMostFaultyStretches are a habit.
inline constexpr std::ptrdiff_t kEpisodeBridge = 16;
inline constexpr std::size_t kMostFaultyStretches = 2;
// The shortest hold that is left out: of one sensor, and of all at once.
inline constexpr std::ptrdiff_t kLeastStuck = 30;
inline constexpr std::ptrdiff_t kLeastFrozen = 5;
// A sensor may hold still for this long, and for kStillMargin times its longest hold in training:
// kCoarseMargin times more if it often repeats.
inline constexpr double kLeastStillLimit = 8;
inline constexpr double kStillMargin = 3;
inline constexpr double kCoarseMargin = 4;
// Two modes lie this far apart, in the sum of their spreads, and a visit to one lasts kLeastDwell.
inline constexpr double kLeastSeparation = 3.5;
inline constexpr std::ptrdiff_t kLeastDwell = 20;
// A sensor that comes to rest in a changeover moves by this many standard deviations or more.
inline constexpr double kLeastRestStep = 1.8;
// A sensor that is flat in one mode is measured there in this share of its spread over all modes.
inline constexpr double kLeastUnitShare = 0.03;
// Fewer components win unless more are clearly better.
inline constexpr double kErrorTolerance = 1.02;
// A fit on fewer rows than this says so.
inline constexpr double kLeastRowsPerSensor = 5;
// Fewer false alarms than this, expected in the training data, cannot show their rate.
inline constexpr double kLeastExpectedAlarms = 3;

// ---- Sample score

// The asset's share of the false-alarm rate. The sensors share the rest.
inline constexpr double kAssetShare = 0.3;
// A slow average's share of a channel's usual rate.
inline constexpr double kSlowShare = 0.15;
// The share of the rate to aim for, as sensors under alert add to it.
inline constexpr double kAim = 0.85;
// The trend's relations are all the level's until it has this many independent rows for each sensor.
inline constexpr double kSlowRowsPerSensor = 0.25;
// With this many alarms expected in training, limits may be tightened by half.
inline constexpr double kAlarmsToTrust = 12;
// The independent values in one time constant of an average, and the fewest that a limit rests on.
inline constexpr double kIndependence = 0.25;
inline constexpr double kLeastFreedom = 4;
// The most that rare activity multiplies the variance of a sensor that is usually at rest.
inline constexpr double kMostIdleness = 10;
// 1 over the slow variance at which a shared trend is no relation.
inline constexpr double kUnrelated = 600;
// The variance allowed a sensor that did nothing but trend. kTrendPower leaves ordinary slow movement next to
// none.
inline constexpr double kTrendReach = 150;
inline constexpr double kTrendPower = 4.5;
// The same for a residual that wandered.
inline constexpr double kResidualReach = 60;
// How much those allowances count beside the training rows.
inline constexpr double kAllowanceWeight = 2;
// The most that one sample adds to an average, so that a spike does not fill it, and the most that it holds.
inline constexpr float kLargestStep = 0.2F;
inline constexpr float kCeiling = 1.4F;
// Without a model, how long a sensor may be missing or hold still. Generous, as nothing is known of its
// habits.
inline constexpr std::uint32_t kMissingWithoutModel = 10;
inline constexpr std::uint32_t kStillWithoutModel = 60;

// ---- Offset charts: relations

// The degrees of freedom of the Student distribution by which the other sensors set a residual's spread.
inline constexpr double kStudentFreedom = 2;
// Calm in the other sensors narrows it to no less than this share.
inline constexpr double kLeastScale = 0.75;
// Added to each sensor's variance, as a share of it, so that exact relations do not claim infinite precision.
inline constexpr double kChartRidge = 1e-3;
// Single precision cannot follow a sensor more closely than this, in its standard deviations squared.
inline constexpr double kLeastVariance = 1e-6;
// A sensor that is left out, or flat in training, is given this variance.
inline constexpr double kFlatVariance = 0.1;
// A chart's own relations count as much as the next finer chart's once it has so many windows a sensor.
inline constexpr double kWindowsPerSensor = 1.5;
// A window that is too long for the training data is fitted shorter, and its changes scaled by the ratio of
// the lengths to this power. A random walk has 0.5.
inline constexpr double kExtrapolationPower = 0.4;

// ---- Offset charts: limits, in held-out standard deviations

inline constexpr double kShiftLimit = 7;
inline constexpr double kRampLimit = 5.5;
inline constexpr double kDriftLimit = 4.25;
inline constexpr double kInstantLimit = 10;
inline constexpr double kLevelLimit = 4;
inline constexpr double kLocalLimit = 8;
// On a fast or wide asset they widen, until normal noise would pass each chart's this often in a year.
inline constexpr double kChanceWarnings = 2;
// Limits are twice as wide when training had only this many windows.
inline constexpr double kFewWindows = 3;
// A chart is fitted on shorter windows until training holds this many. The long level chart needs the second.
inline constexpr double kLeastWindows = 6;
inline constexpr int kLongLevelWindows = 8;
// Held-out stretches are at least so many windows long, and each fold gets at most so many.
inline constexpr double kWindowsPerStretch = 4;
inline constexpr int kMostTurns = 4;
// A spread is at least kLeastSpread. That of short windows is as wide as the kTailShare quantile suggests,
// which for normal noise lies at kTailOfNormal.
inline constexpr double kLeastSpread = 0.7;
inline constexpr double kTailShare = 0.998;
inline constexpr double kTailOfNormal = 3.1;
// The sample score's limit on slow averages, in standard deviations, for a chart that must borrow it.
inline constexpr double kCreepLimit = 5;
// A sensor's spread counts as much as that of all sensors together once it rests on this many windows.
inline constexpr double kWindowsForOwnSpread = 20;
// Its weight on a chart of averages, whose windows are never independent.
inline constexpr double kOwnSpread = 0.7;
// Limits on averages widen by (1 + kAgeingRate * age) to this power, up to kOldestAge, where the age is in
// lengths of the training period.
inline constexpr double kAgeingPower = 0.3;
inline constexpr double kAgeingRate = 14;
inline constexpr double kOldestAge = 12;
// Limits on changes widen with the sensor's recent variance: over this long, and by this share of it. One
// window counts as no more than kLargestVariance times the usual.
inline constexpr double kVarianceMemory = 400;
inline constexpr double kVarianceShare = 0.6;
inline constexpr double kLargestVariance = 25;

// ---- Local models

inline constexpr int kRegions = 4;
inline constexpr int kMostSensorsForRegions = 32;
inline constexpr int kLeastRegionRows = 1024;
// They are kept if they cut the typical sensor's held-out residual to this share.
inline constexpr double kCurvatureGain = 0.6;
// The share of the whole plant's variance that is added to a region's, since days differ in ways that one
// region's rows do not show.
inline constexpr double kRegionFloor = 0.01;
// A sample goes to its likeliest region, under a Student distribution of this freedom. One sensor adds no
// more than kRegionMostFromOne to its distance.
inline constexpr float kRegionFreedom = 4;
inline constexpr float kRegionMostFromOne = 9;

// ---- Jumps

// Limits on jumps and noise are twice as wide when training had only this many rows.
inline constexpr double kFewRows = 150;
inline constexpr double kJumpLimit = 6.5;
// A jump that training saw so often is a habit, and scores no more than this.
inline constexpr int kHabitualJumps = 2;
inline constexpr double kHabitShare = 0.7;
// A jump is a step if the sensor kept within this share of it, for kJumpProof samples before and after.
// Fewer will do after one of kLargeJump times the limit.
inline constexpr double kStepTolerance = 0.5;
inline constexpr int kJumpProof = 12;
inline constexpr double kLargeJump = 2;
inline constexpr int kLargeJumpProof = 4;

// ---- Noise

// The limit on a sensor's jitter is this many times its usual, and kJitterMargin times the most in training.
inline constexpr double kLeastJitterLimit = 2;
inline constexpr double kJitterMargin = 1.2;
inline constexpr double kJitterShare = 0.995;  // the quantile that counts as the most
// The least spread of a change, for a sensor whose training had next to none.
inline constexpr double kLeastJitter = 0.5;
// From this share of the limit on, noise is an advisory.
inline constexpr double kNoiseAdvisory = 0.75;

// ---- Relations

// How many times its usual limit the misfit of the relations must be for a process warning, and a critical
// one.
inline constexpr double kProcessLimit = 3;
inline constexpr double kCriticalProcess = 2;
// The weight of the newest misfit in the recent one.
inline constexpr float kMisfitWeight = 0.25F;
// The usual misfit follows the plant over this long.
inline constexpr double kMisfitMemory = 1000;
// The rise is the recent misfit over the usual. The usual learns from no greater rise than this.
inline constexpr double kRiseLearnt = 3;
// The rise that makes a change abrupt, and the one that shows the process to be disturbed.
inline constexpr double kAbruptRise = 2.5;
inline constexpr double kProcessRise = 4;
// With a rise of kSuddenRise, this share of the limit is enough for a warning.
inline constexpr double kSuddenRise = 5;
inline constexpr double kSuddenMisfit = 0.2;

// ---- Diagnosis

// A form is fitted to at least this many samples. An offset is measured from the kBaseline before its onset,
// or from as few as kLeastBaseline.
inline constexpr std::int64_t kLeastLookBack = 96;
inline constexpr std::int64_t kBaseline = 32;
inline constexpr std::int64_t kLeastBaseline = 8;
// So many of the newest samples must agree that a sensor is off, or outside its trained range.
inline constexpr std::int64_t kNewest = 4;
// A healthy residual is taken to wander no further beyond this many of the slowest chart's lags.
inline constexpr double kMostLags = 4;
// So many sensors may be set aside together, and each while it scores this much.
inline constexpr int kMostSetAside = 4;
inline constexpr double kSetAsideScore = 0.5;
inline constexpr int kSudden = 96;  // an offset that has built up within this long came on suddenly
// A gradual offset must score this much even with the other suspects still trusted.
inline constexpr double kAloneScore = 0.7;
// With more sensors than this, a chart is not diagnosed at all below that score.
inline constexpr std::size_t kManySensors = 20;
// What several sensors that move at once must score before anything is said.
inline constexpr double kTogetherScore = 2;
// In twice the log-likelihood: odds of 20 to 1. A sensor with less of a lead over another is named with it.
inline constexpr double kClearLead = 6;
inline constexpr double kLeadShare = 0.02;  // of the evidence, which the lead must also exceed
// The share of an offset that the newest samples must still show.
inline constexpr double kPersistence = 0.4;
// A change that halves an offset of this score is a return to normal, and no fault.
inline constexpr double kReturnScore = 0.35;
// A sensor whose estimate errs by more than this share of its spread owes little to the others.
inline constexpr double kUncorroborated = 0.85;
// A reading counts as outside the trained range beyond this share of the range.
inline constexpr double kRangeMargin = 0.05;

// ---- The form of a fault

inline constexpr double kMostMemory = 0.95;  // the correlation of a residual with the one before
// In twice the log-likelihood: a ramp's head start on a step, as a faint step is more often a drift, and
// what either must explain to stand out.
inline constexpr double kDriftEdge = 1.5;
inline constexpr double kClearForm = 12;
// A form is plain if it leaves no more than this many times the usual variance, and this share of its size.
inline constexpr double kPlain = 4;
inline constexpr double kPlainShare = 0.05;
// A step is sharp only if the residual is level on both sides: within so many standard deviations, and this
// share of it.
inline constexpr double kLevelSpread = 1.5;
inline constexpr double kLevelShare = 0.1;
inline constexpr double kNoisy = 1.3;  // times the usual variance
// How negatively successive changes of noise correlate, at least.
inline constexpr double kAlternation = 0.25;
inline constexpr double kSharp = 4;    // standard deviations in one sample
inline constexpr double kSpike = 7.5;  // times the typical residual

// ---- Alerts

// The sample score's excess is summed, by at most kMostExcess a sample, until it reaches kExcessToRaise.
inline constexpr double kLeastExcess = 0.1;
inline constexpr double kMostExcess = 0.5;
inline constexpr double kExcessRelief = 0.3;
inline constexpr double kExcessToRaise = 2.35;
// A warning stays one while it scores this much, and for kLapse samples more.
inline constexpr double kReleaseScore = 0.5;
// The slow charts confirm a warning only from this score on.
inline constexpr double kLevelRelease = 0.7;
// Or a step that has kept its size, from this score on, however unusual the other sensors are.
inline constexpr double kStepRelease = 0.7;
// After this long the samples before its onset no longer confirm it, as the plant has moved on too.
inline constexpr int kFollowTime = 256;
inline constexpr int kLapse = 32;
// The same for a process warning.
inline constexpr double kProcessRelease = 0.5;
inline constexpr int kProcessLapse = 64;
// Two sensors that go wrong within this long, without a step of their own, are the process.
inline constexpr int kCoincidence = 128;
// How long the plant must have been steady for a change to stand apart from what came before.
inline constexpr int kSteady = 48;
// Under a process warning, how often to ask whether one sensor alone is left.
inline constexpr int kSuccessor = 16;
// Diagnoses are reviewed at doubling intervals.
inline constexpr int kFirstReview = 8;
inline constexpr int kLongestReview = 2048;
// An offset is gone when it is down to this share, for kCalm samples.
inline constexpr double kGoneShare = 0.4;
inline constexpr int kCalm = 12;
inline constexpr int kLocalCalm = 1024;  // where local models judge it
// A span error takes this many samples to show. It must leave kSpanEdge times less unexplained than a step or
// a ramp, and explain kSpanEdge times a healthy residual's variance. It is judged where it would give an
// offset of kSpanShows standard errors.
inline constexpr int kLeastSpanSamples = 24;
inline constexpr double kSpanEdge = 1.5;
inline constexpr double kSpanShows = 4;
// A gain this close to 1 is an ordinary error of the relations, and one this close to 0 is a failed sensor.
inline constexpr double kLeastGainError = 0.1;
// A step back of this score, and half the offset or more, is a repair.
inline constexpr double kRepairScore = 0.5;
// The sample score is calm below this. A process alert clears after kAssetCalm such samples.
inline constexpr double kCalmScore = 0.9;
inline constexpr int kAssetCalm = 20;
inline constexpr int kCalmSetback = 5;  // the calm that one sample past the limit undoes
// An advisory that came on gradually takes this long, so that a daily cycle across the limit is one.
inline constexpr int kGradualCalm = 200;
// An alert that comes back within this long stays open after its next recovery, for kLingerFactor times the
// interval, and for kBriefLinger at least.
inline constexpr int kRecurrence = 1024;
inline constexpr int kLingerFactor = 4;
inline constexpr int kLongestLinger = 4096;
inline constexpr int kBriefLinger = 64;

// ---- Data checks

// A reading is impossible this many trained ranges outside the trained range, if it is also this many times
// any that training saw. Zero, as in a stop, is always possible.
inline constexpr double kImpossibleSpans = 100;
inline constexpr double kImpossibleFactor = 10;
// Usable readings that end a data fault, and the number that each missing one takes back.
inline constexpr int kGoodToClear = 5;
inline constexpr int kDropSetback = 2;
// Faults that begin this close together are one alert.
inline constexpr int kSameOnset = 2;
// A constant that has moved so often is no set-point.
inline constexpr int kMovesToWarn = 4;
// A sensor that spent kDwellingShare of training in holds of kDwell samples or more, at several values, has
// no limit on holding still. If it repeated kStepwiseShare of its readings, it moves only in steps.
inline constexpr int kDwell = 24;
inline constexpr double kDwellingShare = 0.1;
inline constexpr double kStepwiseShare = 0.9;
// A hold is no fault until it is this many times the longest of the recent ones.
inline constexpr double kHoldMargin = 12;
// A sensor that turns at fewer than this share of its moves is smooth. It may hold for as long as it would
// take to move by kSmoothTravel standard deviations.
inline constexpr double kSmoothTurns = 0.15;
inline constexpr double kSmoothTravel = 0.5;
// A reading within this share of the trained range from either end of it is at a stop, and may rest there.
inline constexpr double kEndStop = 0.01;

// ---- What a fit reports

// An offset of this many times a limit is found nearly always.
inline constexpr double kSureShare = 1.2;
// The limits of T² and SPE are at most this many times their closed forms, or their medians.
inline constexpr double kMostTextbookLimit = 10;
// A fit on so many rows gives a model charts of its own.
inline constexpr int kRowsForCharts = 100;

// ---- Adaptation

// A sample is learnt from once so many after it have raised no warning.
inline constexpr int kProbation = 128;
// A candidate may promote itself while no sensor has shifted by more than this share of its limit in the
// approved model, and no limit has become this many times as wide.
inline constexpr double kMostShift = 0.5;
inline constexpr double kMostWidening = 1.5;

// ---- Modes

// In twice the log-likelihood: the lead that changes the mode, and the most that one sensor can add to it.
inline constexpr double kLeadToSwitch = 20;
inline constexpr double kMostFromOneSensor = 50;
// A change of mode has ended after this long in the new one.
inline constexpr int kSettled = 20;

// ---- Timing

inline constexpr int kSlowStepsToRaise = 10;
// Across a gap this many periods long, the sample score starts afresh.
inline constexpr int kPeriodsToRestart = 100;

}  // namespace eigenwatch::tuning
