#pragma once

#include <chrono>
#include <condition_variable>
#include <cstddef>
#include <deque>
#include <mutex>
#include <optional>
#include <utility>
#include <vector>

namespace eigenwatch {

// A queue between two pipeline stages. When it is full the producer waits, so memory stays bounded.
// Thread-safe.
template <typename Item>
class BoundedQueue {
 public:
  using Timeout = std::optional<std::chrono::milliseconds>;

  // It is full once the weights of its items add up to `capacity`.
  explicit BoundedQueue(std::size_t capacity) : capacity_(capacity) {}

  // Returns false, and drops the item, if the queue is closed.
  bool push(Item item, std::size_t weight = 1) {
    std::unique_lock lock(mutex_);
    has_room_.wait(lock, [&] { return admits(); });
    if (closed_) return false;
    items_.emplace_back(std::move(item), weight);
    load_ += weight;
    lock.unlock();
    has_item_.notify_one();
    return true;
  }

  // Whether push() would return at once, now or within `timeout`.
  bool await_room(std::chrono::milliseconds timeout) {
    std::unique_lock lock(mutex_);
    return admits() || has_room_.wait_for(lock, timeout, [&] { return admits(); });
  }

  // Null once the queue is closed and empty, or after `timeout` if one is given.
  std::optional<Item> pop(Timeout timeout = std::nullopt) {
    std::unique_lock lock(mutex_);
    const auto ready = [&] { return !items_.empty() || closed_; };
    if (!timeout) has_item_.wait(lock, ready);
    if (timeout > std::chrono::milliseconds::zero()) has_item_.wait_for(lock, *timeout, ready);
    if (items_.empty()) return std::nullopt;
    auto [item, weight] = std::move(items_.front());
    items_.pop_front();
    load_ -= weight;
    lock.unlock();
    has_room_.notify_all();
    return std::move(item);
  }

  // Removes and returns all items, after waiting up to `timeout` for the first.
  std::vector<Item> pop_all(std::chrono::milliseconds timeout) {
    std::unique_lock lock(mutex_);
    has_item_.wait_for(lock, timeout, [&] { return !items_.empty() || closed_; });
    std::vector<Item> all;
    for (auto& [item, weight] : std::exchange(items_, {})) all.push_back(std::move(item));
    load_ = 0;
    has_room_.notify_all();
    return all;
  }

  void close() {
    const std::scoped_lock lock(mutex_);
    closed_ = true;
    has_item_.notify_all();
    has_room_.notify_all();
  }

  // From 0 when empty to 1 or a little more when full.
  [[nodiscard]] double fullness() const {
    const std::scoped_lock lock(mutex_);
    return static_cast<double>(load_) / static_cast<double>(capacity_);
  }

  [[nodiscard]] bool finished() const {
    const std::scoped_lock lock(mutex_);
    return closed_ && items_.empty();
  }

 private:
  [[nodiscard]] bool admits() const { return load_ < capacity_ || closed_; }

  std::size_t capacity_;
  mutable std::mutex mutex_;
  std::condition_variable has_item_;
  std::condition_variable has_room_;
  std::deque<std::pair<Item, std::size_t>> items_;
  std::size_t load_ = 0;
  bool closed_ = false;
};

}  // namespace eigenwatch
