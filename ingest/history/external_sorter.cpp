#include "ingest/history/external_sorter.h"

#include <algorithm>
#include <cstring>
#include <string>

namespace eigenwatch {

// Reads one sorted run back, a block at a time.
class ExternalSorter::Run {
 public:
  Run(const File& file, std::uint64_t begin, std::uint64_t end, std::size_t block_bytes)
      : file_(&file), offset_(begin), end_(end), block_bytes_(block_bytes) {}

  Key key{};
  std::vector<double> values;

  bool advance() {
    if (offset_ == end_ && used_ == block_.size()) return false;
    take(&key, sizeof key);
    values.resize(key.count);
    take(values.data(), key.count * sizeof(double));
    return true;
  }

 private:
  void take(void* to, std::size_t bytes) {
    if (block_.size() - used_ < bytes) {
      block_.erase(0, used_);
      used_ = 0;
      const std::size_t kept = block_.size();
      block_.resize(kept + std::min<std::uint64_t>(std::max(block_bytes_, bytes), end_ - offset_));
      offset_ += file_->read_at(offset_, std::span(block_).subspan(kept));
    }
    std::memcpy(to, &block_[used_], bytes);
    used_ += bytes;
  }

  const File* file_;
  std::uint64_t offset_;
  std::uint64_t end_;
  std::size_t block_bytes_;
  std::string block_;
  std::size_t used_ = 0;
};

void ExternalSorter::add(const Readings& readings, std::uint32_t source, std::int64_t rank) {
  keys_.push_back({readings.time, rank, source, static_cast<std::uint32_t>(readings.first),
                   static_cast<std::uint32_t>(readings.values.size()),
                   static_cast<std::uint32_t>(values_.size())});
  values_.insert(values_.end(), readings.values.begin(), readings.values.end());
  if (keys_.size() * sizeof(Key) + values_.size() * sizeof(double) >= run_bytes_) spill();
}

void ExternalSorter::spill() {
  if (!spool_) spool_ = File::temporary();
  std::stable_sort(keys_.begin(), keys_.end());  // quick, as history is mostly in order already
  std::string block;
  for (const Key& key : keys_) {
    block.append(reinterpret_cast<const char*>(&key), sizeof key);
    block.append(reinterpret_cast<const char*>(&values_[key.offset]), key.count * sizeof(double));
    if (block.size() < (1 << 18) && &key != &keys_.back()) continue;
    spool_->write(block);
    block.clear();
  }
  run_ends_.push_back(spool_->size());
  keys_.clear();
  values_.clear();
}

void ExternalSorter::drain(const std::function<void(const Readings&, std::uint32_t)>& sink) {
  if (!spool_) {
    std::stable_sort(keys_.begin(), keys_.end());
    for (const Key& key : keys_)
      sink({key.time, key.first, std::span(values_).subspan(key.offset, key.count)}, key.source);
    return;
  }
  spill();
  keys_.shrink_to_fit();
  values_.shrink_to_fit();
  std::vector<Run> runs;
  for (std::size_t i = 0; i < run_ends_.size(); ++i) {
    runs.emplace_back(*spool_, i == 0 ? 0 : run_ends_[i - 1], run_ends_[i],
                      std::max<std::size_t>(run_bytes_ / run_ends_.size(), 4096));
  }
  std::vector<Run*> heap;
  for (Run& run : runs) {
    if (run.advance()) heap.push_back(&run);
  }
  const auto later = [](const Run* one, const Run* other) { return other->key < one->key; };
  std::ranges::make_heap(heap, later);
  while (!heap.empty()) {
    std::ranges::pop_heap(heap, later);
    Run& run = *heap.back();
    sink({run.key.time, run.key.first, run.values}, run.key.source);
    if (run.advance()) {
      std::ranges::push_heap(heap, later);
    } else {
      heap.pop_back();
    }
  }
}

}  // namespace eigenwatch
