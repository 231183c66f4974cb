#pragma once

#include <functional>
#include <thread>
#include <vector>

#include "daemon/base/stage_queue.h"

namespace eigenwatch {

// Threads that run queued tasks in order. A task that throws is logged. Thread-safe.
class TaskQueue {
 public:
  using Task = std::function<void()>;

  TaskQueue(std::string stage, std::size_t capacity, Metrics& metrics, std::size_t threads = 1)
      : queue_(std::move(stage), capacity, metrics) {
    while (threads_.size() < threads) {
      threads_.emplace_back([this](const std::stop_token& stop) {
        for (auto task = queue_.pop(); task && !stop.stop_requested(); task = queue_.pop())
          queue_.run_guarded(*task);
      });
    }
  }
  TaskQueue(const TaskQueue&) = delete;
  TaskQueue& operator=(const TaskQueue&) = delete;
  ~TaskQueue() { cancel(); }

  // Waits while the weights of the queued tasks fill the capacity.
  void post(Task task, std::size_t weight = 1) { queue_.push(std::move(task), weight); }

  template <typename Job>
  auto submit(Job job) {
    auto [task, result] = task_for(std::move(job));
    post(std::move(task));
    return std::move(result);
  }

  // Runs the tasks that are queued, and ends the threads.
  void finish() {
    queue_.close();
    for (std::jthread& thread : threads_) thread.join();
    threads_.clear();
  }

  // Ends the threads after their present tasks, and drops the rest.
  void cancel() {
    for (std::jthread& thread : threads_) thread.request_stop();
    finish();
  }

  void update_metrics() const { queue_.update_metrics(); }

 private:
  StageQueue<Task> queue_;
  std::vector<std::jthread> threads_;
};

}  // namespace eigenwatch
