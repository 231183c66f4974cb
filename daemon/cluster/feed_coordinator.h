#pragma once

#include "daemon/cluster/feed_controller.h"
#include "daemon/pipeline/runtime.h"

namespace eigenwatch {

// Keeps a FeedController for each of the cluster's feeds: tells them which are assigned to this daemon,
// passes them their messages, and gives each its turn. For the scoring thread.
class FeedCoordinator {
 public:
  // What a round found.
  struct Totals {
    std::size_t owned_assets = 0;
    bool is_cut_off = false;  // JetStream cannot be used
  };

  FeedCoordinator(FeedController::Context& context, Membership& membership)
      : context_(context), membership_(membership) {}

  void configure(const Config& config);

  // Call end_messages() after a run of them. All that came before `caught_up_until` has been taken.
  void take(const NatsMessage& message);
  void end_messages(SteadyTime caught_up_until);

  // `last_round` is when this was last called.
  Totals run_round(SteadyTime last_round, SteadyTime caught_up_until);

  // Starts the job that the feed needs now.
  void advance(FeedController& controller);

  // Hands all feeds over, and takes no more.
  void begin_stop() { is_stopping_ = true; }
  [[nodiscard]] bool is_idle() const;

  // Of an asset, or of a feed by its subject. Null if the config has no such name.
  [[nodiscard]] FeedController* controller_of(const std::string& name);

  [[nodiscard]] Runtime::Assets owned_assets() const;
  [[nodiscard]] std::string explain_absence(const std::string& asset);
  [[nodiscard]] ClusterStatus status() const;

  // Whether the others count this daemon as present, so that none of them is working on its feeds.
  [[nodiscard]] bool is_member() const { return members_.is_trusted(now()); }

 private:
  [[nodiscard]] SteadyTime now() const { return context_.pipeline.services.clock.steady(); }
  void follow_membership(SteadyTime last_round);

  FeedController::Context& context_;
  Membership& membership_;
  std::map<std::string, FeedController, std::less<>> controllers_;  // by feed
  std::map<std::string, std::string> feed_of_;                      // by asset, and by a feed's own subject
  std::size_t configured_assets_ = 0;
  std::size_t owned_feeds_ = 0;
  MemberList members_;
  std::set<std::string> assigned_among_;
  std::string last_served_;
  SteadyTime caught_up_until_;
  bool is_stopping_ = false;

  // Of the present run of messages.
  std::set<FeedController*> touched_;
  std::size_t messages_ = 0;
  std::optional<SteadyTime> arrival_;
};

// The subject on which an asset's readings are to be published.
std::string readings_subject(const Config& config, const AssetSettings& asset);

}  // namespace eigenwatch
