#include "daemon/cluster/feed_controller.h"

#include "core/text.h"

namespace eigenwatch {

namespace {

using namespace std::chrono_literals;

// Jobs are limited because each queued commit keeps a copy of its state. Claims get a lower limit, so that
// they cannot delay the commit of an alert.
constexpr std::size_t kMostJobs = 96;
constexpr std::size_t kMostClaims = 64;

}  // namespace

void FeedController::begin(std::function<Continuation()> job) {
  busy_since_ = services().clock.steady();
  ++context_.jobs;
  context_.run_job([this, job = std::move(job)]() -> Continuation {
    Continuation continuation;
    try {
      continuation = job();
    } catch (const LeaseLost& lost) {
      continuation = [this, reason = std::string(lost.what())] { lose(reason, true); };
    } catch (const std::exception& error) {
      continuation = [this, reason = std::string(error.what())] { lose(reason, false); };
    }
    return [this, continuation] {
      busy_since_.reset();
      --context_.jobs;
      if (continuation) continuation();
      if (!is_idle()) return;
      for (const std::string& asset : std::exchange(busy_assets_, {})) context_.busy_assets.erase(asset);
    };
  });
}

void FeedController::advance(SteadyTime now, bool may_claim, bool is_stopping) {
  if (busy_since_) return;
  if (failure_) return lose(*std::exchange(failure_, std::nullopt), false);
  if (!pipeline_) {
    if (plan && is_assigned_here && may_claim && !is_stopping && now >= next_claim_ &&
        context_.jobs < kMostClaims)
      claim(now);
  } else if (is_stopping) {
    hand_over(now, "The daemon stops.");
  } else if (plan != pipeline_->plan()) {
    hand_over(now, "The config was reloaded.");
  } else if (!is_assigned_here) {
    hand_over(now, fmt::format("It goes to {}.", assigned_owner));
  } else if (pipeline_->needs_commit(now)) {
    if (context_.jobs < kMostJobs) commit(now);
  } else if (std::exchange(needs_verification_, false)) {
    begin([this] {
      committer_->verify();
      return Continuation();
    });
  }
}

void FeedController::claim(SteadyTime now) {
  next_claim_ = now + 400ms;
  const auto is_busy = [&](const AssetSettings& asset) { return context_.busy_assets.contains(asset.name); };
  if (std::ranges::any_of(plan->assets, is_busy)) return;
  busy_assets_ = plan->asset_names();
  context_.busy_assets.insert(busy_assets_.begin(), busy_assets_.end());
  committer_.reset();
  begin([this, wanted = plan]() -> Continuation {
    committer_ = std::make_unique<FeedCommitter>(wanted, context_.committer);
    std::optional<ClaimedFeed> claimed = committer_->claim();
    if (!claimed) return {};
    const std::string from = claimed->from;
    // Built here, as restoring its assets loads their candidate models.
    const auto built = std::make_shared<std::unique_ptr<FeedPipeline>>(
        std::make_unique<FeedPipeline>(wanted, std::move(*claimed), context_.pipeline));
    return [this, wanted, from, built] {
      pipeline_ = std::move(*built);
      log_info(fmt::format("Took {}{}.", list_of(wanted->asset_names()),
                           from.empty() ? "" : " over from " + from));
      count_move(from.empty() ? "taken" : "taken_over");
    };
  });
}

void FeedController::count_move(const char* kind) const {
  services().metrics(CounterId::kMoves, {kind}).Increment();
}

void FeedController::commit(SteadyTime now) {
  begin([this, commit = std::make_shared<Commit>(pipeline_->commit(now))]() -> Continuation {
    return [this, bytes = committer_->commit(std::move(*commit))] {
      if (pipeline_) pipeline_->note_commit_size(bytes);
    };
  });
}

// Not before the feed's last events are published, which touches its series too.
void FeedController::forget_metrics() const {
  services().event_writer.await_written();
  for (const AssetSettings& asset : committer_->plan().assets) services().metrics.forget_asset(asset.name);
  services().metrics.forget_asset(committer_->plan().subject);
}

void FeedController::hand_over(SteadyTime now, const std::string& reason) {
  if (!plan) pipeline_->recorder().clear_all_except({}, {});
  const auto commit = std::make_shared<Commit>(pipeline_->last_commit(now, reason));
  log_info(fmt::format("Released {}. {}", list_of(pipeline_->plan()->asset_names()), reason));
  pipeline_.reset();
  begin([this, commit] {
    committer_->commit(std::move(*commit));
    committer_->release();
    forget_metrics();
    count_move("handed_on");
    return Continuation();
  });
}

// What it has done since its last commit is dropped. Only this daemon's own audit log can still record that.
void FeedController::lose(const std::string& reason, bool is_lease_lost) {
  pipeline_.reset();
  if (!is_lease_lost) {
    log_error(fmt::format("Cannot work on {}: {}", plan ? plan->subject : "a feed", reason));
    next_claim_ = services().clock.steady() + 10s;
  }
  if (!committer_ || !committer_->has_claimed()) return;
  if (is_lease_lost)
    log_warning(fmt::format("Lost {}: {}.", list_of(committer_->plan().asset_names()), reason));
  count_move("lost");
  begin([this, reason, is_lease_lost] {
    EventWriter& event_writer = services().event_writer;
    std::vector<std::string> names = committer_->plan().asset_names();
    const std::string& feed = committer_->plan().subject;
    if (event_writer.event_log().with_index(
            [&](const AlertIndex& alert_index) { return alert_index.assets.contains(feed); }))
      names.push_back(feed);
    for (const std::string& name : names)
      event_writer.record("left", {{"asset", name}, {"summary", reason + '.'}});
    forget_metrics();
    const std::unique_ptr<FeedCommitter> last = std::move(committer_);
    if (!is_lease_lost) last->release();
    return Continuation();
  });
}

}  // namespace eigenwatch
