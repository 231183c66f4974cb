#include "daemon/fleet/share.h"

#include "core/text.h"

namespace eigenwatch {

namespace {

using namespace std::chrono_literals;

// A commit that waits holds a copy of its state. Claims leave room, so that no alert waits for all of them.
constexpr std::size_t kMostJobs = 96;
constexpr std::size_t kMostClaims = 64;

}  // namespace

void Share::begin(std::function<Sequel()> job) {
  busy_since_ = steady_now();
  ++tools_.jobs;
  tools_.delegate([this, job = std::move(job)]() -> Sequel {
    Sequel sequel;
    try {
      sequel = job();
    } catch (const Ousted& ousted) {
      sequel = [this, reason = std::string(ousted.what())] { lose(reason, true); };
    } catch (const std::exception& error) {
      sequel = [this, reason = std::string(error.what())] { lose(reason, false); };
    }
    return [this, sequel] {
      busy_since_.reset();
      --tools_.jobs;
      if (sequel) sequel();
      if (!is_idle()) return;
      for (const std::string& asset : std::exchange(in_hand_, {})) tools_.in_hand.erase(asset);
    };
  });
}

void Share::tend(SteadyTime now, bool may_claim, bool is_stopping) {
  if (busy_since_) return;
  if (!holding_) {
    if (plan && is_due && may_claim && !is_stopping && now >= next_claim_ && tools_.jobs < kMostClaims)
      claim();
  } else if (is_stopping) {
    hand_on(now, "The daemon stops.");
  } else if (plan != holding_->plan()) {
    hand_on(now, "The config was reloaded.");
  } else if (!is_due) {
    hand_on(now, fmt::format("It goes to {}.", due_holder));
  } else if (holding_->needs_commit(now)) {
    if (tools_.jobs < kMostJobs) commit(now);
  } else if (std::exchange(is_doubted_, false)) {
    begin([this] {
      steward_->verify();
      return Sequel();
    });
  }
}

void Share::claim() {
  next_claim_ = steady_now() + 400ms;
  const auto is_in_hand = [&](const AssetSettings& asset) { return tools_.in_hand.contains(asset.name); };
  if (std::ranges::any_of(plan->assets, is_in_hand)) return;
  in_hand_ = plan->asset_names();
  tools_.in_hand.insert(in_hand_.begin(), in_hand_.end());
  steward_.reset();
  begin([this, wanted = plan]() -> Sequel {
    steward_ = std::make_unique<Steward>(wanted, tools_.steward);
    const auto inheritance = std::make_shared<std::optional<Inheritance>>(steward_->claim());
    if (!*inheritance) return {};
    return [this, wanted, inheritance] {
      const std::string from = (*inheritance)->from;
      holding_ = std::make_unique<Holding>(wanted, std::move(**inheritance), tools_.holding);
      log_info(fmt::format("Took {}{}.", list_of(wanted->asset_names()),
                           from.empty() ? "" : " over from " + from));
      tools_.steward.metrics(Count::kMoves, {from.empty() ? "taken" : "taken_over"}).Increment();
    };
  });
}

void Share::commit(SteadyTime now) {
  begin([this, commit = std::make_shared<Commit>(holding_->commit(now))]() -> Sequel {
    return [this, bytes = steward_->commit(std::move(*commit))] { holding_->note_commit_size(bytes); };
  });
}

// Only once the audit log has had its say, which touches them too.
void Share::forget_meters() const {
  tools_.steward.herald.await_written();
  for (const AssetSettings& asset : steward_->plan().assets) tools_.steward.metrics.forget_asset(asset.name);
  tools_.steward.metrics.forget_asset(steward_->plan().subject);
}

void Share::hand_on(SteadyTime now, const std::string& reason) {
  if (!plan) holding_->scribe().close_orphans({}, {});
  const auto commit = std::make_shared<Commit>(holding_->last_commit(now, reason));
  log_info(fmt::format("Let go of {}. {}", list_of(holding_->plan()->asset_names()), reason));
  holding_.reset();
  begin([this, commit] {
    steward_->commit(std::move(*commit));
    steward_->release();
    forget_meters();
    tools_.steward.metrics(Count::kMoves, {"handed_on"}).Increment();
    return Sequel();
  });
}

// What it has done since its last commit is dropped. Only this daemon's own log can still be told.
void Share::lose(const std::string& reason, bool is_ousted) {
  holding_.reset();
  if (!is_ousted) {
    log_error(fmt::format("Cannot hold {}: {}", plan ? plan->subject : "a feed", reason));
    next_claim_ = steady_now() + 10s;
  }
  if (!steward_ || !steward_->has_claimed()) return;
  if (is_ousted) log_warning(fmt::format("Lost {}: {}.", list_of(steward_->plan().asset_names()), reason));
  tools_.steward.metrics(Count::kMoves, {"lost"}).Increment();
  begin([this, reason, is_ousted] {
    Herald& herald = tools_.steward.herald;
    std::vector<std::string> names = steward_->plan().asset_names();
    const std::string& feed = steward_->plan().subject;
    if (herald.chronicle().consult([&](const Ledger& ledger) { return ledger.accounts.contains(feed); }))
      names.push_back(feed);
    for (const std::string& name : names) herald.record("left", {{"asset", name}, {"summary", reason + '.'}});
    forget_meters();
    const std::unique_ptr<Steward> last = std::move(steward_);
    if (!is_ousted) last->release();
    return Sequel();
  });
}

}  // namespace eigenwatch
