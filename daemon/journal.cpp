#include "daemon/journal.h"

#include <spdlog/logger.h>
#include <spdlog/sinks/stdout_sinks.h>
#include <systemd/sd-daemon.h>

#include <cstdlib>

#include "io/user_text.h"

namespace eigenwatch {
namespace {

// NOLINTNEXTLINE(concurrency-mt-unsafe): nothing sets variables
const bool kUnderSystemd = std::getenv("JOURNAL_STREAM") != nullptr;

spdlog::logger& logger() {
  static spdlog::logger instance = [] {
    spdlog::logger made("eigenwatch", std::make_shared<spdlog::sinks::stderr_sink_mt>());
    made.set_pattern(kUnderSystemd ? "%v" : "%Y-%m-%dT%H:%M:%SZ %l: %v", spdlog::pattern_time_type::utc);
    return made;
  }();
  return instance;
}

void write(spdlog::level::level_enum level, const char* priority, std::string_view message) {
  logger().log(level, (kUnderSystemd ? priority : "") + printable(message));
}

}  // namespace

void log_info(std::string_view message) { write(spdlog::level::info, SD_INFO, message); }
void log_warning(std::string_view message) { write(spdlog::level::warn, SD_WARNING, message); }
void log_error(std::string_view message) { write(spdlog::level::err, SD_ERR, message); }
void silence_journal() { logger().set_level(spdlog::level::err); }

}  // namespace eigenwatch
