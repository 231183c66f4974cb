#pragma once

#include <condition_variable>
#include <set>
#include <thread>

#include "daemon/cluster/broker.h"

namespace eigenwatch {

// Which daemons are present. An id is a daemon's name, a dot, and what tells one run of it from the next.
struct MemberList {
  std::set<std::string> present;
  std::set<std::string> peers;  // those with the same feeds as this one
  std::uint64_t absences = 0;   // how often this one may have been missed
  SteadyTime trusted_from;      // by then the others have had time to send a heartbeat too
  SteadyTime trusted_until;     // after which this one may be missed
  SteadyTime readings_until;    // the readings' stream had a leader shortly before, so gateways could publish
  Time oldest_reading;

  [[nodiscard]] bool is_trusted(SteadyTime now) const { return now >= trusted_from && now < trusted_until; }

  // Whether this daemon may work on feeds, and gateways can publish to them.
  [[nodiscard]] bool can_read(SteadyTime now) const { return is_trusted(now) && now < readings_until; }

  // The peer that should own a feed, by rendezvous hashing: one that comes or goes moves only its own share.
  [[nodiscard]] std::string assigned_owner(std::string_view feed) const;
};

inline std::string name_in(const std::string& id) { return id.substr(0, id.find('.')); }

// Keeps this daemon's entry in a bucket whose entries expire, and reads who else has one. It only decides who
// should own each feed: a wrong list costs time, and the leases still keep two daemons from writing for one
// feed. It has a thread of its own. Thread-safe.
class Membership {
 public:
  // It first creates any streams and buckets that are missing.
  Membership(Broker& broker, const std::string& name, Duration keep);

  [[nodiscard]] const std::string& id() const { return id_; }
  [[nodiscard]] MemberList members() const;

  // Daemons share feeds only with those that give the same digest. Heartbeats begin with the first call.
  void set_feeds(const std::string& digest);

  // Takes the entry out, so that the others need not wait for it to expire.
  void leave();

 private:
  void work(const std::stop_token& stop);
  void heartbeat(const std::string& digest);
  void withdraw() const;

  Broker& broker_;
  std::string id_;
  Duration keep_;
  std::string entry_;  // its subject
  mutable std::mutex mutex_;
  std::condition_variable_any changed_;
  std::string digest_;
  MemberList members_;
  std::jthread thread_;
};

}  // namespace eigenwatch
