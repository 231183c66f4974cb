#include <gtest/gtest.h>

#include <latch>

#include "daemon/fleet/gazette.h"
#include "tests/support/nats_cluster.h"
#include "tests/support/plant_data.h"

namespace eigenwatch::test {
namespace {

// One daemon's way to the broker.
struct Member : Broker {
  explicit Member(const NatsCluster& cluster) : Broker(cluster.settings(), [](const NatsMessage&) {}) {
    insist([&] {
      link.ensure_bucket(names.state_bucket(), {});
      // It forgets ids at once, as if every pause were a long one.
      link.post(
          "$JS.API.STREAM.CREATE.eigenwatch_events",
          R"({"name": "eigenwatch_events", "subjects": ["eigenwatch.events.>"], "duplicate_window": 100000000})",
          inbox + ".made");
      link.extent(names.events_stream());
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
    Deed old_deed(paused, "pump-1");
    old_deed.claim("paused");
    Gazette old_gazette(paused, old_deed);
    const FeedState committed = with_records(fmt::format("old{}", published), first, 4);
    old_deed.commit(encode_feed_state(committed), {});
    EXPECT_EQ(old_gazette.count_published(committed), 0);
    old_gazette.publish(with_records(committed.batch, first, published), 0);

    Deed deed(successor, "pump-1");
    deed.claim("successor");
    Gazette gazette(successor, deed);
    const FeedState inherited = deed.load();
    EXPECT_EQ(gazette.count_published(inherited), published);
    gazette.publish(inherited, published);
    const FeedState next = with_records(fmt::format("new{}", published), first + 4, 3);
    deed.commit(encode_feed_state(next), {});
    gazette.publish(next, 0);
    while (std::ssize(expected) < first + 7) expected.push_back(static_cast<int>(expected.size()));

    std::this_thread::sleep_for(250ms);
    if (published < 4) {
      EXPECT_THROW(old_gazette.publish(committed, published), Ousted);
    }
    EXPECT_THROW(old_deed.commit(encode_feed_state(with_records("stale", 99, 1)), {}), Ousted);
    EXPECT_THROW(old_deed.release(), Ousted);
    EXPECT_EQ(deed.load().batch, next.batch);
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
        Deed deed(member, "pump-1");
        all_have_read.arrive_and_wait();
        holders += error_of([&] { deed.claim(member.inbox); }) == "no error" ? 1 : 0;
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
    Deed deed(member, "pump-1");
    deed.claim("holder");
    for (int commit = 0; commit < 3; ++commit) {
      state.batch = std::string(1'300'000, static_cast<char>('a' + 3 * term + commit));
      deed.commit(encode_feed_state(state), {});
      EXPECT_TRUE(deed.load().batch == state.batch);
    }
  }
  EXPECT_EQ(member.link.extent("KV_eigenwatch_state", ">").subjects.size(), 1 + 2 * 3);
}

}  // namespace
}  // namespace eigenwatch::test
