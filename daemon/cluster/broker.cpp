#include "daemon/cluster/broker.h"

#include "io/digest.h"
#include "io/log.h"

namespace eigenwatch {

Broker::Broker(const NatsSettings& settings, std::function<void(NatsMessage)> take)
    : names{settings.name},
      address(settings.address()),
      inbox("_INBOX." + random_secret().substr(0, 22)),
      client(settings, inbox + ".>", std::move(take)) {}

NatsClient::Stored Broker::get(const std::string& key) {
  return retry([&] { return client.last(stream_of_bucket(names.state_bucket()), subject_of(key)); });
}

Broker::Parts Broker::put_parts(const std::string& key, std::string_view bytes) {
  constexpr std::size_t kPartBytes = 512 << 10;
  Parts parts;
  for (; !bytes.empty(); bytes.remove_prefix(std::min(bytes.size(), kPartBytes))) {
    const std::string subject = subject_of(fmt::format("{}.{}", key, parts.count));
    const std::uint64_t sequence =
        retry([&] { return client.store(subject, bytes.substr(0, kPartBytes)).value_or(0); });
    if (parts.count++ == 0) parts.first_sequence = sequence;
  }
  return parts;
}

std::string Broker::get_parts(const std::string& key, std::size_t count) {
  std::string bytes;
  for (std::size_t part = 0; part < count; ++part) bytes += get(fmt::format("{}.{}", key, part)).data;
  return bytes;
}

void Broker::report_problem(const std::string& problem) {
  const std::scoped_lock lock(mutex_);
  problem_ = problem;
  if (problem_log_.is_due(problem, steady_now(), std::chrono::minutes(1)))
    log_warning(fmt::format("{}: {}. Trying again.", address, problem));
}

std::string Broker::last_problem() const {
  const std::scoped_lock lock(mutex_);
  return problem_;
}

}  // namespace eigenwatch
