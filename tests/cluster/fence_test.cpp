#include <gtest/gtest.h>

#include <latch>

#include "daemon/cluster/outbox_publisher.h"
#include "tests/support/nats_cluster.h"
#include "tests/support/plant_data.h"

namespace eigenwatch::test {
namespace {

// One daemon's way to the broker.
struct Member : Broker {
  explicit Member(const NatsCluster& cluster) : Broker(cluster.settings(), [](const NatsMessage&) {}) {
    retry([&] {
      client.ensure_bucket(names.state_bucket(), {});
      // It forgets ids at once, as if every pause were a long one.
      client.post(
          "$JS.API.STREAM.CREATE.eigenwatch_events",
          R"({"name": "eigenwatch_events", "subjects": ["eigenwatch.events.>"], "duplicate_window": 100000000})",
          inbox + ".made");
      client.extent(names.events_stream());
    });
  }
};

FeedState with_records(const std::string& batch, int first, int count) {
  FeedState state{.batch = batch};
  for (int number = first; number < first + count; ++number)
    state.outbox.push_back(
        {{"type", number % 3 == 0 ? "action" : "alert"}, {"asset", "pump-1"}, {"number", number}});
  return state;
}

std::vector<int> numbers_in(const NatsCluster& cluster) {
  std::vector<int> numbers;
  for (const Json& record : cluster.records()) numbers.push_back(record["number"]);
  return numbers;
}

TEST(Fence, WhereverAHolderIsPausedEachRecordComesOnceAndItsLaterWritesCountForNothing) {
  const Workspace workspace;
  const NatsCluster cluster(1);
  Member paused(cluster);
  Member successor(cluster);
  std::vector<int> expected;
  for (int published = 0; published <= 4; ++published) {
    const int first = static_cast<int>(expected.size());
    FeedLease old_lease(paused, "pump-1");
    old_lease.claim("paused");
    OutboxPublisher old_outbox_publisher(paused, old_lease);
    const FeedState committed = with_records(fmt::format("old{}", published), first, 4);
    old_lease.commit(encode_feed_state(committed), {});
    EXPECT_EQ(old_outbox_publisher.count_published(committed), 0);
    old_outbox_publisher.publish(with_records(committed.batch, first, published), 0);

    FeedLease lease(successor, "pump-1");
    lease.claim("successor");
    OutboxPublisher outbox_publisher(successor, lease);
    const FeedState inherited = lease.load();
    EXPECT_EQ(outbox_publisher.count_published(inherited), published);
    outbox_publisher.publish(inherited, published);
    const FeedState next = with_records(fmt::format("new{}", published), first + 4, 3);
    lease.commit(encode_feed_state(next), {});
    outbox_publisher.publish(next, 0);
    while (std::ssize(expected) < first + 7) expected.push_back(static_cast<int>(expected.size()));

    std::this_thread::sleep_for(250ms);  // past the server's duplicate window, whose end nothing shows
    if (published < 4) {
      EXPECT_THROW(old_outbox_publisher.publish(committed, published), LeaseLost);
    }
    EXPECT_THROW(old_lease.commit(encode_feed_state(with_records("stale", 99, 1)), {}), LeaseLost);
    EXPECT_THROW(old_lease.release(), LeaseLost);
    EXPECT_EQ(lease.load().batch, next.batch);
    EXPECT_EQ(numbers_in(cluster), expected);
  }
}

TEST(Fence, OfDaemonsThatClaimAtOnceInAClusterOneGetsTheFeed) {
  constexpr int kRivals = 4;
  const Workspace workspace;
  const NatsCluster cluster(3);
  std::deque<Member> members;
  while (members.size() < kRivals) members.emplace_back(cluster);
  for (int round = 0; round < 50; ++round) {
    std::latch all_have_read(kRivals);
    std::atomic<int> holders = 0;
    std::vector<std::jthread> rivals;
    for (Member& member : members) {
      rivals.emplace_back([&] {
        FeedLease lease(member, "pump-1");
        all_have_read.arrive_and_wait();
        holders += error_of([&] { lease.claim(member.inbox); }) == "no error" ? 1 : 0;
      });
    }
    rivals.clear();
    ASSERT_EQ(holders, 1) << round;
  }
}

TEST(Fence, AStateOfManyPartsComesBackWholeAndOldOnesDoNotPileUp) {
  const Workspace workspace;
  const NatsCluster cluster(1);
  Member member(cluster);
  FeedState state;
  for (int term = 0; term < 4; ++term) {
    FeedLease lease(member, "pump-1");
    lease.claim("holder");
    for (int commit = 0; commit < 3; ++commit) {
      state.batch = std::string(1'300'000, static_cast<char>('a' + 3 * term + commit));
      lease.commit(encode_feed_state(state), {});
      EXPECT_TRUE(lease.load().batch == state.batch);
    }
  }
  EXPECT_EQ(member.client.extent("KV_eigenwatch_state", ">").subjects.size(), 1 + 2 * 3);
}

}  // namespace
}  // namespace eigenwatch::test
