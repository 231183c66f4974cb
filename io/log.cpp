#include "io/log.h"

#include <spdlog/async.h>
#include <spdlog/sinks/stdout_sinks.h>
#include <systemd/sd-daemon.h>

#include <cstdlib>
#include <mutex>
#include <utility>

#include "io/user_text.h"

namespace eigenwatch {
namespace {

// NOLINTNEXTLINE(concurrency-mt-unsafe): nothing sets variables
const bool kUnderSystemd = std::getenv("JOURNAL_STREAM") != nullptr;

// A reader of standard error that is slow must not hold up the alerts, so lines are queued, or dropped.
struct AsyncLog {
  std::shared_ptr<spdlog::async_logger> logger;  // first, so that it outlives the queue's thread
  std::shared_ptr<spdlog::details::thread_pool> queue =
      std::make_shared<spdlog::details::thread_pool>(4096, 1);

  AsyncLog() {
    logger = std::make_shared<spdlog::async_logger>("eigenwatch",
                                                    std::make_shared<spdlog::sinks::stderr_sink_mt>(), queue,
                                                    spdlog::async_overflow_policy::overrun_oldest);
    logger->set_pattern(kUnderSystemd ? "%v" : "%Y-%m-%dT%H:%M:%SZ %l: %v", spdlog::pattern_time_type::utc);
  }
};

const AsyncLog& async_log() {
  static const AsyncLog instance;
  return instance;
}

void write(spdlog::level::level_enum level, const char* priority, std::string_view message) {
  async_log().logger->log(level, (kUnderSystemd ? priority : "") + printable(message));
}

}  // namespace

void log_info(std::string_view message) { write(spdlog::level::info, SD_INFO, message); }
void log_warning(std::string_view message) { write(spdlog::level::warn, SD_WARNING, message); }
void log_error(std::string_view message) { write(spdlog::level::err, SD_ERR, message); }

std::size_t take_dropped_line_count() {
  static std::mutex mutex;
  static std::size_t taken = 0;
  const std::scoped_lock lock(mutex);
  const std::size_t dropped = async_log().queue->overrun_counter();
  return dropped - std::exchange(taken, dropped);
}

void log_only_errors() { async_log().logger->set_level(spdlog::level::err); }

}  // namespace eigenwatch
