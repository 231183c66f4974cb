#pragma once

#include <memory>
#include <span>
#include <vector>

#include "core/monitor/monitor.h"

namespace eigenwatch {

// Samples kept for drawing, oldest first. Everything else that a chart shows can be computed from them.
struct SampleSeries {
  struct Point {
    Time time;
    float score = 0;  // NaN where the sample was not checked
    std::uint32_t mode = 0;
    std::shared_ptr<const SensorSet> excluded;  // null for none
  };

  std::size_t width = 0;
  std::vector<Point> points;
  std::vector<double> values;

  [[nodiscard]] std::size_t size() const { return points.size(); }
  [[nodiscard]] std::span<const double> sample(std::size_t i) const {
    return std::span(values).subspan(i * width, width);
  }

  void append(const Point& point, std::span<const double> sample);
  void append(const SampleSeries& other, std::size_t from, std::size_t to);
  void set(std::size_t i, const Point& point, std::span<const double> sample);

  // Of each `stride` samples, the one with the highest score, so that no peak is lost.
  [[nodiscard]] SampleSeries thinned(std::size_t stride) const;
};

// An asset's last samples, and an overview of a longer past that keeps its peaks, in bounded memory.
class Trend {
 public:
  static constexpr std::size_t kRecent = 320;

  // The overview thins out until a point stands for `longest_stride` samples, and then forgets its oldest.
  Trend(std::size_t sensors, std::size_t overview_points, std::size_t longest_stride);

  void add(const Sample& sample, const Assessment& assessment, const SensorSet& excluded);

  [[nodiscard]] SampleSeries recent() const;
  [[nodiscard]] const SampleSeries& overview() const { return overview_; }
  [[nodiscard]] std::size_t stride() const { return stride_; }

  // The recent samples, and as much of the overview before them as shows what led up to `onset`.
  [[nodiscard]] SampleSeries leading_to(Time onset) const;

  // The highest score in each of this many parts of the recent samples.
  [[nodiscard]] std::vector<float> peaks(std::size_t parts) const;

  void restore(SampleSeries recent, SampleSeries overview, std::size_t stride);

 private:
  void make_room();

  SampleSeries ring_;
  std::size_t oldest_ = 0;  // in the ring
  SampleSeries overview_;
  std::size_t overview_points_;
  std::size_t longest_stride_;
  std::size_t stride_ = 1;
  std::size_t left_in_stride_ = 0;
  SampleSeries::Point point_;  // the last
};

}  // namespace eigenwatch
