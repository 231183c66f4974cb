#pragma once

#include <cstddef>
#include <cstdint>

// The constants that decide what is learnt, detected or reported. docs/method.md explains the method that
// they belong to, and docs/quality.md how they were chosen. Times are in samples, and scores in units of a
// limit.
namespace eigenwatch::tuning {

// ---- Training

// A training reading is discarded if it lies this many times the usual range outside that range.
inline constexpr double kPlausibleSpans = 5;
// A sensor needs readings in this share of the rows.
inline constexpr double kLeastKnownShare = 0.2;
// A tag with no more distinct values than this, which moves at most once in this many rows, is a set-point.
inline constexpr std::size_t kMostSetPoints = 5;
inline constexpr std::size_t kRowsPerSetPointMove = 200;
// An outlier lies this many robust standard deviations out, and a spike also kBeyondTail times the 97th
// percentile.
inline constexpr double kOutlying = 8;
inline constexpr double kBeyondTail = 5;
// Fewer rows than this cannot show an outlier.
inline constexpr std::ptrdiff_t kLeastRowsToJudge = 100;
// A longer run of outliers is not a spike.
inline constexpr std::ptrdiff_t kLongestSpike = 2;
// Outliers this close together form one faulty stretch. More than kMostFaultyStretches are normal for the
// plant.
inline constexpr std::ptrdiff_t kEpisodeBridge = 16;
inline constexpr std::size_t kMostFaultyStretches = 2;
// The shortest constant run that is left out of training: of one sensor, and of all sensors at once.
inline constexpr std::ptrdiff_t kLeastStuck = 30;
inline constexpr std::ptrdiff_t kLeastFrozen = 5;
// A sensor's limit on repeated readings is at least kLeastStillLimit, and kStillMargin times its longest
// constant run in training. That factor grows by up to kCoarseMargin if the sensor often repeats.
inline constexpr double kLeastStillLimit = 8;
inline constexpr double kStillMargin = 3;
inline constexpr double kCoarseMargin = 4;
// Two modes must lie this many times the sum of their spreads apart, and an average visit must last
// kLeastDwell.
inline constexpr double kLeastSeparation = 3.5;
inline constexpr std::ptrdiff_t kLeastDwell = 20;
// A sensor that comes to rest in a changeover moves by this many standard deviations or more.
inline constexpr double kLeastRestStep = 1.8;
// Within one mode, a sensor's scale is at least this share of its spread over all modes.
inline constexpr double kLeastUnitShare = 0.03;
// The fewest components are kept whose reconstruction error is within this factor of the best.
inline constexpr double kErrorTolerance = 1.02;
// A fit on fewer rows per sensor than this adds a note to the model.
inline constexpr double kLeastRowsPerSensor = 5;
// The false-alarm rate cannot be confirmed if the training data would give fewer false alarms than this.
inline constexpr double kLeastExpectedAlarms = 3;

// ---- Sample score

// The asset's share of the false-alarm rate. The sensors share the rest.
inline constexpr double kAssetShare = 0.3;
// A slow average's share of a channel's usual rate.
inline constexpr double kSlowShare = 0.15;
// Calibration aims at this share of the rate, because sensors under alert add to it.
inline constexpr double kAim = 0.85;
// The trend view uses only the level's relations until it has this many independent rows per sensor.
inline constexpr double kSlowRowsPerSensor = 0.25;
// With this many false alarms expected in training, half of the tightening that the held-out scores suggest
// is applied.
inline constexpr double kAlarmsToTrust = 12;
// The independent values in one time constant of an average, and the fewest degrees of freedom of a limit.
inline constexpr double kIndependence = 0.25;
inline constexpr double kLeastFreedom = 4;
// The most that rare activity multiplies the variance of a sensor that is usually at rest.
inline constexpr double kMostIdleness = 10;
// A shared trend does not count as a relation once the residual's slow variance reaches 1 over this.
inline constexpr double kUnrelated = 600;
// The extra variance allowed for a sensor that only trended in training. kTrendPower reduces it to almost
// nothing for ordinary slow movement.
inline constexpr double kTrendReach = 150;
inline constexpr double kTrendPower = 4.5;
// The extra variance allowed for a residual that wandered in training.
inline constexpr double kResidualReach = 60;
// How much those allowances count beside the training rows.
inline constexpr double kAllowanceWeight = 2;
// The most that one sample adds to an average, so that a spike cannot fill it, and the average's ceiling.
inline constexpr float kLargestStep = 0.2F;
inline constexpr float kCeiling = 1.4F;
// Without a model, how long a sensor may be missing or repeat a value. These are generous, because its normal
// behaviour is unknown.
inline constexpr std::uint32_t kMissingWithoutModel = 10;
inline constexpr std::uint32_t kStillWithoutModel = 60;

// ---- Offset charts: relations

// The degrees of freedom of the Student distribution by which the other sensors set a residual's spread.
inline constexpr double kStudentFreedom = 2;
// When the other sensors are quiet, that spread shrinks to no less than this share.
inline constexpr double kLeastScale = 0.75;
// Added to each sensor's variance, as a share of it, so that exact relations do not claim infinite precision.
inline constexpr double kChartRidge = 1e-3;
// Single precision cannot follow a sensor more closely than this, in its standard deviations squared.
inline constexpr double kLeastVariance = 1e-6;
// A sensor that is left out, or flat in training, is given this variance.
inline constexpr double kFlatVariance = 0.1;
// A chart's own relations count as much as the next finer chart's once it has this many windows per sensor.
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
// On a fast or wide asset the limits widen, until normal noise would pass each chart's limit this often a
// year.
inline constexpr double kChanceWarnings = 2;
// Limits are twice as wide when training had only this many windows.
inline constexpr double kFewWindows = 3;
// A chart's windows are shortened until training contains this many. The long level chart needs
// kLongLevelWindows.
inline constexpr double kLeastWindows = 6;
inline constexpr int kLongLevelWindows = 8;
// Each held-out stretch is at least this many windows long, and each fold gets at most kMostTurns stretches.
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
// The weight of a sensor's own spread on a chart of averages, whose windows are never independent.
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
// A jump size that occurred this often in training is normal for the sensor, and scores at most this.
inline constexpr int kRecurringJumps = 2;
inline constexpr double kRecurringJumpScore = 0.7;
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
// Noise raises an advisory from this share of its limit.
inline constexpr double kNoiseAdvisory = 0.75;

// ---- Relations

// The misfit of the relations raises a process warning at kProcessLimit times its usual limit, and a critical
// alert at kCriticalProcess times that.
inline constexpr double kProcessLimit = 3;
inline constexpr double kCriticalProcess = 2;
// The weight of the newest misfit in the recent one.
inline constexpr float kMisfitWeight = 0.25F;
// The usual misfit is a moving average over this many samples.
inline constexpr double kMisfitMemory = 1000;
// The rise is the recent distance over the usual one. It is capped at this before it updates the usual one.
inline constexpr double kRiseLearnt = 3;
// The rise that makes a change abrupt, and the one that shows the process to be disturbed.
inline constexpr double kAbruptRise = 2.5;
inline constexpr double kProcessRise = 4;
// With a rise of kSuddenRise, this share of the limit is enough for a warning.
inline constexpr double kSuddenRise = 5;
inline constexpr double kSuddenMisfit = 0.2;

// ---- Diagnosis

// A fault's shape is fitted to at least this many samples. An offset is measured from the kBaseline samples
// before its onset, or from as few as kLeastBaseline.
inline constexpr std::int64_t kLeastLookBack = 96;
inline constexpr std::int64_t kBaseline = 32;
inline constexpr std::int64_t kLeastBaseline = 8;
// This many of the newest samples must agree that a sensor is off, or outside its trained range.
inline constexpr std::int64_t kNewest = 4;
// The allowance for a healthy residual's wander stops growing after this many of the slowest chart's lags.
inline constexpr double kMostLags = 4;
// Up to this many sensors are set aside together, each only if it scores at least kSetAsideScore.
inline constexpr int kMostSetAside = 4;
inline constexpr double kSetAsideScore = 0.5;
inline constexpr int kSudden = 96;  // an offset that has built up within this long came on suddenly
// A gradual offset must score this much even with the other suspects still trusted.
inline constexpr double kAloneScore = 0.7;
// With more sensors than this, a chart is not diagnosed at all below kAloneScore.
inline constexpr std::size_t kManySensors = 20;
// The score that several sensors moving at once must reach before anything is reported.
inline constexpr double kTogetherScore = 2;
// Odds of 20 to 1, as twice the log-likelihood. A suspect with a smaller lead over another is named together
// with it.
inline constexpr double kClearLead = 6;
inline constexpr double kLeadShare = 0.02;  // of the evidence, which the lead must also exceed
// The share of an offset that the newest samples must still show.
inline constexpr double kPersistence = 0.4;
// A change that halves an offset of this score is a return to normal, and no fault.
inline constexpr double kReturnScore = 0.35;
// A sensor is only weakly related to the others if its estimate's error exceeds this share of its spread.
inline constexpr double kUncorroborated = 0.85;
// A reading counts as outside the trained range beyond this share of the range.
inline constexpr double kRangeMargin = 0.05;

// ---- The shape of a fault

inline constexpr double kMostMemory = 0.95;  // cap on a residual's lag-1 autocorrelation
// As twice the log-likelihood: a ramp's advantage over a step, because a faint step is more often a drift,
// and how much either must explain to count as clear.
inline constexpr double kDriftEdge = 1.5;
inline constexpr double kClearShape = 12;
// A shape is plain if what it leaves unexplained is within this many times the usual variance, plus this
// share of its size.
inline constexpr double kPlain = 4;
inline constexpr double kPlainShare = 0.05;
// A step is sharp only if the residual is flat on both sides: within this many standard deviations, plus this
// share of the step.
inline constexpr double kLevelSpread = 1.5;
inline constexpr double kLevelShare = 0.1;
inline constexpr double kNoisy = 1.3;  // times the usual variance
// Successive changes of added noise have a negative correlation of at least this size.
inline constexpr double kAlternation = 0.25;
inline constexpr double kSharp = 4;    // standard deviations in one sample
inline constexpr double kSpike = 7.5;  // times the typical residual

// ---- Alerts

// The sample score's excess is summed, by at most kMostExcess a sample, until it reaches kExcessToRaise.
inline constexpr double kLeastExcess = 0.1;
inline constexpr double kMostExcess = 0.5;
inline constexpr double kExcessRelief = 0.3;
inline constexpr double kExcessToRaise = 2.35;
// A warning remains a warning while it scores this much, and for kLapse samples afterwards.
inline constexpr double kReleaseScore = 0.5;
// The slow charts confirm a warning only from this score on.
inline constexpr double kLevelRelease = 0.7;
// A step that has kept its size is confirmed from this score on, however unusual the other sensors are.
inline constexpr double kStepRelease = 0.7;
// After this long, the samples before a fault's onset no longer confirm it, because the plant has moved too.
inline constexpr int kFollowTime = 256;
inline constexpr int kLapse = 32;
// The release score and lapse time of a process warning.
inline constexpr double kProcessRelease = 0.5;
inline constexpr int kProcessLapse = 64;
// Two sensors that go wrong within this many samples, without a step of their own, count as a process change.
inline constexpr int kCoincidence = 128;
// How long the plant must have been steady for a change to count as separate from an earlier one.
inline constexpr int kSteady = 48;
// Under a process warning, how often to test whether a single sensor explains what remains.
inline constexpr int kRemainingFaultInterval = 16;
// Diagnoses are reviewed at doubling intervals.
inline constexpr int kFirstReview = 8;
inline constexpr int kLongestReview = 2048;
// An offset is gone when it is down to this share, for kCalm samples.
inline constexpr double kGoneShare = 0.4;
inline constexpr int kCalm = 12;
inline constexpr int kLocalCalm = 1024;  // the same, for a fault that local models track
// A span error needs this many samples to be recognized. It must leave kSpanEdge times less unexplained than
// a step or a ramp, and explain kSpanEdge times a healthy residual's variance. Recovery is tested only where
// it would give an offset of kSpanShows standard errors.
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
inline constexpr int kCalmSetback = 5;  // taken off that count by each sample past the limit
// An advisory that began gradually takes this long to clear, so that a daily cycle across the limit is one
// alert.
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
// The usable readings that end a data fault, and how many each missing reading takes off that count.
inline constexpr int kGoodToClear = 5;
inline constexpr int kDropSetback = 2;
// Faults that begin this close together are one alert.
inline constexpr int kSameOnset = 2;
// A constant that has moved this often is not a set-point.
inline constexpr int kMovesToWarn = 4;
// A sensor has no stuck limit if it spent kDwellingShare of training in constant runs of kDwell samples or
// more, at several values. If it repeated kStepwiseShare of its readings, it moves only in steps.
inline constexpr int kDwell = 24;
inline constexpr double kDwellingShare = 0.1;
inline constexpr double kStepwiseShare = 0.9;
// A constant run is not a fault until it is this many times as long as the longest recent one.
inline constexpr double kHoldMargin = 12;
// A sensor that reverses direction in fewer than this share of its moves is smooth. It may stay constant for
// as long as it would usually take to move by kSmoothTravel standard deviations.
inline constexpr double kSmoothTurns = 0.15;
inline constexpr double kSmoothTravel = 0.5;
// A reading within this share of the trained range from either end is at an end stop, and may stay there.
inline constexpr double kEndStop = 0.01;

// ---- What a fit reports

// An offset of this many times a limit is found nearly always.
inline constexpr double kSureShare = 1.2;
// The limits of T² and SPE are at most this many times their closed forms, or their medians.
inline constexpr double kMostTextbookLimit = 10;
// A fit on this many rows or more gives a model its own offset charts.
inline constexpr int kRowsForCharts = 100;

// ---- Adaptation

// A candidate model learns from a sample only once this many later samples have raised no warning.
inline constexpr int kLearningDelay = 128;
// A candidate model is promoted automatically only if no sensor has shifted by more than kMostShift of its
// limit in the approved model, and no limit is more than kMostWidening times as wide.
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
