#include "core/monitor/trend.h"

#include <algorithm>
#include <cmath>

namespace eigenwatch {
namespace {

bool is_worse(float score, float than) { return score > than || (std::isnan(than) && !std::isnan(score)); }

}  // namespace

void SampleSeries::append(const Point& point, std::span<const double> sample) {
  points.push_back(point);
  values.insert(values.end(), sample.begin(), sample.end());
}

void SampleSeries::append(const SampleSeries& other, std::size_t from, std::size_t to) {
  for (std::size_t i = from; i < to; ++i) append(other.points[i], other.sample(i));
}

void SampleSeries::set(std::size_t i, const Point& point, std::span<const double> sample) {
  points[i] = point;
  std::ranges::copy(sample, &values[i * width]);
}

SampleSeries SampleSeries::thinned(std::size_t stride) const {
  SampleSeries result{width};
  for (std::size_t i = 0; i < size(); ++i) {
    if (i % stride == 0) {
      result.append(points[i], sample(i));
    } else if (is_worse(points[i].score, result.points.back().score)) {
      result.set(result.size() - 1, points[i], sample(i));
    }
  }
  return result;
}

Trend::Trend(std::size_t sensors, std::size_t overview_points, std::size_t longest_stride)
    : ring_{sensors},
      overview_{sensors},
      overview_points_(overview_points),
      longest_stride_(longest_stride) {}

void Trend::make_room() {
  SampleSeries kept{overview_.width};
  kept.points.reserve(overview_points_);
  kept.values.reserve(overview_points_ * kept.width);
  if (stride_ < longest_stride_) {
    stride_ *= 2;
    const SampleSeries half = overview_.thinned(2);
    kept.append(half, 0, half.size());
  } else {
    kept.append(overview_, overview_.size() / 8, overview_.size());
  }
  overview_ = std::move(kept);
}

void Trend::add(const Sample& sample, const Assessment& assessment, const SensorSet& excluded) {
  point_.time = sample.time;
  point_.score = assessment.activity == Activity::kRunning ? assessment.score : static_cast<float>(kNoValue);
  point_.mode = assessment.mode;
  if (point_.excluded ? *point_.excluded != excluded : !excluded.empty())
    point_.excluded = excluded.empty() ? nullptr : std::make_shared<SensorSet>(excluded);

  if (ring_.size() < kRecent) {
    ring_.points.reserve(kRecent);
    ring_.values.reserve(kRecent * ring_.width);
    ring_.append(point_, sample.values);
  } else {
    ring_.set(oldest_, point_, sample.values);
    oldest_ = oldest_ + 1 == kRecent ? 0 : oldest_ + 1;
  }

  if (left_in_stride_ == 0) {
    if (overview_.size() >= overview_points_) make_room();
    left_in_stride_ = stride_;
    overview_.append(point_, sample.values);
  } else if (is_worse(point_.score, overview_.points.back().score)) {
    overview_.set(overview_.size() - 1, point_, sample.values);
  }
  --left_in_stride_;
}

SampleSeries Trend::recent() const { return leading_to(Time::max()); }

SampleSeries Trend::leading_to(Time onset) const {
  constexpr std::size_t kLeadIn = 8;
  constexpr std::size_t kMostEarlier = 80;
  SampleSeries result{ring_.width};
  if (ring_.size() > 0 && onset < ring_.points[oldest_].time) {
    std::size_t end = overview_.size();
    while (end > 0 && overview_.points[end - 1].time >= ring_.points[oldest_].time) --end;
    std::size_t first = end;
    while (first > 0 && end - first < kMostEarlier && overview_.points[first - 1].time >= onset) --first;
    result.append(overview_, first - std::min(first, kLeadIn), end);
  }
  result.append(ring_, oldest_, ring_.size());
  result.append(ring_, 0, oldest_);
  return result;
}

std::vector<float> Trend::peaks(std::size_t parts) const {
  std::vector<float> result(std::min(parts, ring_.size()));
  for (std::size_t i = 0; i < ring_.size(); ++i) {
    float& peak = result[i * result.size() / ring_.size()];
    peak = std::max(peak, ring_.points[(oldest_ + i) % kRecent].score);
  }
  return result;
}

void Trend::restore(SampleSeries recent, SampleSeries overview, std::size_t stride) {
  if (recent.width != ring_.width || overview.width != ring_.width || recent.size() > kRecent) return;
  ring_ = std::move(recent);
  overview_ = std::move(overview);
  oldest_ = left_in_stride_ = 0;
  stride_ = std::max<std::size_t>(stride, 1);
}

}  // namespace eigenwatch
