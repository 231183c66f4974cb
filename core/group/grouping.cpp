#include "core/group/grouping.h"

#include <algorithm>
#include <numeric>

#include "core/error.h"
#include "core/group/affinity.h"
#include "core/group/spectral.h"
#include "core/size_limits.h"
#include "core/text.h"
#include "core/train/column_screening.h"

namespace eigenwatch {
namespace {

constexpr std::size_t kMostScales = 5;
constexpr Duration kLongestBlock = std::chrono::hours(6);  // over longer ones, everything follows the day

// A tag that varies, with its plausible range and its missing-value codes.
struct VaryingTag {
  std::size_t tag = 0;
  PlausibleRange range;
  std::vector<double> codes;
};

std::vector<VaryingTag> screen(TrainingSet sample, std::size_t threads, Grouping& result) {
  sample.values = (sample.values.array().abs() < kAbsurd).select(sample.values, kNoValue);
  const std::vector<std::vector<double>> codes = find_missing_codes(sample, threads);
  for (Index column = 0; column < sample.columns(); ++column) {
    for (const double code : codes[column]) std::ranges::replace(sample.values.col(column), code, kNoValue);
  }
  std::vector<Sensor> sensors(sample.columns());
  Notes ignored;
  const std::vector<Index> usable = assign_roles(sample, sensors, ignored);
  std::vector<VaryingTag> varying;
  for (Index column = 0; column < sample.columns(); ++column) {
    const auto tag = static_cast<std::size_t>(column);
    if (!std::ranges::binary_search(usable, column)) {
      result.ungrouped.emplace_back(tag, UngroupedReason::kUnusable);
    } else if (!sensors[tag].related()) {
      result.ungrouped.emplace_back(
          tag, sensors[tag].role == Role::kConstant ? UngroupedReason::kConstant : UngroupedReason::kSwitch);
    } else {
      varying.push_back({tag, plausible_range(sample.known(column)), codes[tag]});
    }
  }
  return varying;
}

TrainingSet first_look(std::size_t tags, const SamplePass& pass, Duration period) {
  Sketch sketch(static_cast<Index>(tags), 1, period);
  pass(std::bind_front(&Sketch::add, &sketch));
  return sketch.rows(0);
}

Affinity measure_affinity(const std::vector<VaryingTag>& varying, const SamplePass& pass,
                          const GroupOptions& options) {
  std::size_t scales = 1;
  for (Duration block = options.period; scales < kMostScales && block <= kLongestBlock / Sketch::kBlock;
       ++scales)
    block *= Sketch::kBlock;
  Sketch sketch(std::ssize(varying), scales, options.period);
  std::vector<double> row(varying.size());
  pass([&](Time time, std::span<const double> sample) {
    std::ranges::transform(varying, row.begin(), [&](const VaryingTag& one) {
      const double reading = sample[one.tag];
      return is_usable(reading, one.range, one.codes) ? reading : kNoValue;
    });
    sketch.add(time, row);
  });
  return affinity_of(sketch, std::ssize(varying), options.threads);
}

// Moves the tags that find a group out of `rest`.
void add_groups(const Eigen::MatrixXf& affinity, const std::vector<VaryingTag>& varying,
                std::size_t most_tags, TagSet& rest, Grouping& result) {
  for (TagSet& members : spectral_groups(affinity, rest, most_tags)) {
    std::ranges::sort(members);
    Grouping::Group& group = result.groups.emplace_back();
    for (const Index member : members) group.tags.push_back(varying[member].tag);
    group.closeness = closeness_of(affinity, members);
    std::erase_if(rest, [&](Index tag) { return std::ranges::binary_search(members, tag); });
  }
}

}  // namespace

Grouping group_tags(std::size_t tags, const SamplePass& pass, const GroupOptions& options) {
  if (tags > kMaxGroupedTags)
    throw Error("there are {}, but at most {} can be grouped at once; leave some out with --ignore",
                count_of(tags, "tag"), kMaxGroupedTags);
  TrainingSet sample = first_look(tags, pass, options.period);
  if (sample.rows() < static_cast<Index>(kLeastRowsToGroup)) {
    throw Error("{} cannot show which tags move together; at least {} are needed, and thousands are better",
                count_of(sample.rows(), "row"), kLeastRowsToGroup);
  }
  Grouping result;
  const std::vector<VaryingTag> varying = screen(std::move(sample), options.threads, result);
  if (varying.empty()) return result;

  const Affinity affinity = measure_affinity(varying, pass, options);
  TagSet rest(varying.size());
  std::iota(rest.begin(), rest.end(), 0);
  add_groups(affinity.own, varying, options.most_tags, rest, result);
  // Tags that follow nothing but a shared cause can still check each other.
  add_groups(affinity.whole, varying, options.most_tags, rest, result);
  for (const Index tag : rest)
    result.ungrouped.emplace_back(varying[tag].tag, affinity.own.col(tag).isZero()
                                                        ? UngroupedReason::kUnrelated
                                                        : UngroupedReason::kNoRoom);
  std::ranges::sort(result.groups, {}, &Grouping::Group::tags);
  std::ranges::sort(result.ungrouped);
  return result;
}

}  // namespace eigenwatch
