#include "daemon/cluster/membership.h"

#include "core/version.h"
#include "io/digest.h"
#include "io/json.h"

namespace eigenwatch {
namespace {

using namespace std::chrono_literals;

constexpr auto kEntryLife = 6s;
constexpr auto kAnswerEvery = 700ms;

}  // namespace

std::string MemberList::assigned_owner(std::string_view feed) const {
  std::pair<std::string, std::string> best;
  for (const std::string& id : peers)
    best = std::max(best, {sha256(name_in(id).append(" ").append(feed)), id});
  return best.second;
}

Membership::Membership(Broker& broker, const std::string& name, Duration keep)
    : broker_(broker),
      id_(name + '.' + random_secret().substr(0, 8)),
      keep_(keep),
      thread_([this](const std::stop_token& stop) { work(stop); }) {}

MemberList Membership::members() const {
  const std::scoped_lock lock(mutex_);
  return members_;
}

void Membership::set_feeds(const std::string& digest) {
  const std::scoped_lock lock(mutex_);
  if (std::exchange(digest_, digest) != digest) members_.trusted_from = SteadyTime::max();
  changed_.notify_all();
}

void Membership::withdraw() const {
  if (!entry_.empty()) broker_.client.purge(stream_of_bucket(broker_.names.daemons_bucket()), entry_);
}

void Membership::heartbeat(const std::string& digest) {
  const std::string bucket = broker_.names.daemons_bucket();
  const std::string entry = subject_of_key(bucket, id_ + '.' + digest);
  const SteadyTime start = steady_now();
  broker_.client.store(entry, to_text({{"version", kVersion}}));
  const SteadyTime stored = steady_now();
  if (entry != entry_) withdraw();
  entry_ = entry;

  std::set<std::string> present;
  std::set<std::string> peers;
  const std::size_t prefix = subject_of_key(bucket, "").size();
  for (const std::string& subject : broker_.client.extent(stream_of_bucket(bucket), ">").subjects) {
    const std::string id = subject.substr(prefix, subject.rfind('.') - prefix);
    present.insert(id);
    if (subject.ends_with('.' + digest)) peers.insert(id);
  }
  const std::scoped_lock lock(mutex_);
  if (digest != digest_) return;
  if (stored >= members_.trusted_until) {
    // If it was the broker that was away, the others' entries have expired too.
    members_.trusted_from = steady_now() + (members_.absences++ == 0 ? 1s : 3s);
  } else if (members_.trusted_from == SteadyTime::max()) {
    members_.trusted_from = steady_now();
  }
  members_.trusted_until = start + kEntryLife - 1s;
  members_.present = std::move(present);
  members_.peers = std::move(peers);
}

void Membership::work(const std::stop_token& stop) {
  const NatsNames& names = broker_.names;
  for (bool is_set_up = false; !stop.stop_requested();) {
    std::unique_lock lock(mutex_);
    if (!changed_.wait(lock, stop, [&] { return !digest_.empty(); })) return;
    const std::string digest = digest_;
    const bool is_long_away = steady_now() > members_.trusted_until + 10s;
    lock.unlock();
    try {
      if (!is_set_up) {
        names.ensure_events(broker_.client);
        broker_.client.ensure_bucket(names.state_bucket(), {});
        broker_.client.ensure_bucket(names.daemons_bucket(), kEntryLife);
      }
      heartbeat(digest);
      is_set_up = true;
      names.ensure_readings(broker_.client, keep_);
      const NatsClient::Extent readings = broker_.client.extent(names.readings_stream());
      const std::scoped_lock heard(mutex_);
      members_.oldest_reading = readings.first_stored.value_or(Time());
      members_.readings_until = steady_now() + 3 * kAnswerEvery;
    } catch (const BrokerError& problem) {
      broker_.report_problem(problem.what());
      if (is_long_away) is_set_up = false;  // it may come back empty
    }
    lock.lock();
    changed_.wait_for(lock, stop, kAnswerEvery, [&] { return digest_ != digest; });
  }
}

void Membership::leave() {
  thread_.request_stop();
  thread_.join();
  try {
    if (members().trusted_until > steady_now()) withdraw();
  } catch (const BrokerError&) {
    // It expires.
  }
}

}  // namespace eigenwatch
