#include "daemon/output/courier.h"

#include <fstream>

#include "core/error.h"
#include "daemon/journal.h"
#include "store/dossier.h"

namespace eigenwatch {
namespace {

constexpr std::size_t kEventsPerTrip = 100;

}  // namespace

Courier::Courier(ConfirmingPort& port, const Chronicle& chronicle, Path cursor_file, Metrics& metrics)
    : port_(port),
      chronicle_(chronicle),
      cursor_file_(std::move(cursor_file)),
      failures_(metrics(Count::kUnpublished, {port.address()})) {
  std::uint64_t stored = 0;
  const bool known = static_cast<bool>(std::ifstream(cursor_file_) >> stored);
  move_to(known ? std::min(stored, chronicle.sequence()) : chronicle.sequence());
  thread_ = std::jthread([this](const std::stop_token& stop) { work(stop); });
}

void Courier::move_to(std::uint64_t sequence) {
  try {
    make_private_folder(cursor_file_.parent_path());
    write_file_atomically(cursor_file_, fmt::format("{}\n", sequence), kPrivateFile);
  } catch (const Error&) {
    // An old cursor only repeats events, and the audit log complains of the disk.
  }
  cursor_ = sequence;
}

void Courier::carry(const std::stop_token& stop) {
  const std::uint64_t released = chronicle_.sequence();
  std::vector<Json> events;
  try {
    events = chronicle_.events_after(cursor_, kEventsPerTrip);
  } catch (const std::exception& error) {
    log_error(fmt::format("{}: cannot read the events that are due: {}", port_.address(), error.what()));
    return std::this_thread::sleep_for(std::chrono::seconds(1));
  }
  if (events.empty()) {  // they were lost to a failed disk, or retired
    failures_.Increment(static_cast<double>(released - cursor_));
    return move_to(released);
  }
  for (std::span<const Json> left = events; !left.empty();) {
    const std::span<const Json> load = left.first(std::min(left.size(), port_.events_per_delivery()));
    const Receipt receipt = port_.deliver(load, stop);
    if (receipt == Receipt::kStopped) return;
    const std::uint64_t reached = load.back()["sequence"];
    failures_.Increment(
        static_cast<double>(reached - cursor_ - (receipt == Receipt::kTaken ? load.size() : 0)));
    move_to(reached);
    left = left.subspan(load.size());
  }
}

// Only once it has caught up does the ledger tell what the receiver should have.
bool Courier::remind(const std::stop_token& stop) {
  std::vector<Json> standing;
  const bool is_current = chronicle_.consult([&](const Ledger& ledger) {
    if (ledger.sequence != cursor_) return false;
    for (const auto& [name, account] : ledger.accounts) {
      for (const Ledger::Standing& alert : account.standing) {
        standing.push_back(diagnosis_in(alert.dossier));
        if (is_shelved(alert.dossier, wall_now())) standing.back()["shelved"] = true;
      }
    }
    return true;
  });
  if (is_current) port_.remind(standing, stop);
  return is_current;
}

void Courier::work(const std::stop_token& stop) {
  const std::optional<Duration> interval = port_.reminder_interval();
  for (SteadyTime next_reminder; !stop.stop_requested();) {
    if (interval && steady_now() >= next_reminder && remind(stop)) next_reminder = steady_now() + *interval;
    if (chronicle_.await_event_after(
            cursor_,
            interval ? std::min<Duration>(*interval, std::chrono::seconds(1)) : std::chrono::hours(1), stop))
      carry(stop);
  }
}

}  // namespace eigenwatch
