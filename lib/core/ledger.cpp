#include "core/ledger.hpp"

#include "base/hash.hpp"

#include <thread>

namespace larder::core {
namespace {

using namespace std::chrono_literals;

// A healthy writer closes its gap within two round trips, unless it loses the processor.
constexpr auto lasting_gap = 20ms;
constexpr auto pause_after_refusal = 250ms;
constexpr int most_attempts = 3;
constexpr std::uint64_t ledger_placement = 0;

constexpr std::string_view not_yet_accounted = "the cache has not yet accounted for a commit";
constexpr std::string_view unaccounted = "a commit was made outside this cache";

}  // namespace

ledger::ledger(const sql::engine& engine, sql::commit_marks& marks, tiers& cache)
    : engine_{engine}, marks_{marks}, cache_{cache} {
  marks.report_to(*this);
}

void ledger::start() {
  database_ = engine_.identity();
  if (current().bypass != not_yet_accounted) return;
  std::this_thread::sleep_for(lasting_gap);  // So that the first read can be stored.
  current();
}

void ledger::after_fork() noexcept {
  database_ = engine_.identity();
  lost_track();
}

void ledger::lost_track() noexcept {
  const std::lock_guard held{lock_};
  ++times_lost_;
  accounted_ = 0;
}

bool ledger::must_poll(const cache::counter& source) const {
  return source.is_named();
}

cache::tick ledger::quick_tick(const base::pin& held, cache::moment& /*at*/,
                               std::chrono::milliseconds /*max_staleness*/) const noexcept {
  const std::uint64_t accounted = accounted_.load(std::memory_order_acquire);
  return accounted != 0 && marks_.peek(held) == accounted ? cache_.log.now() : 0;
}

bool ledger::is_still(std::uint64_t quick_mark) const {
  const base::pin held;
  return quick_mark != 0 && marks_.peek(held) == quick_mark;
}

std::shared_ptr<const cache::key_space> ledger::usable_keys() const {
  const bool paused = refused_at_ && cache::clock::now() < *refused_at_ + pause_after_refusal;
  return cache_.shared && !paused ? cache_.shared->keys(database_) : nullptr;
}

view ledger::agreed_view() const {
  return {.now = cache_.log.now(),
          .log_has_all_tables = true,
          .schema = schema_,
          .keys = keys_,
          .epoch = replayed_.epoch};
}

/// Until it is reported, one of our own commits would look like another program's.
bool ledger::wait_for_own_commit() const {
  if (!marks_.committing()) return true;
  const auto deadline = cache::clock::now() + 500us;
  while (marks_.committing() && !is_still(accounted_)) {
    if (cache::clock::now() > deadline) return false;
    std::this_thread::yield();
  }
  return true;
}

view ledger::current() {
  for (int attempt = 0; attempt < most_attempts; ++attempt) {
    if (!is_still(accounted_) && !wait_for_own_commit()) break;
    {
      const std::lock_guard held{lock_};
      if (schema_ != 0 && is_still(accounted_) && keys_ == usable_keys()) return agreed_view();
      if (gap_ && cache::clock::now() < gap_->next_look) break;
    }
    // Not under the lock: this may wait for a writer, and a writer takes the lock to report.
    const std::uint64_t times_lost = times_lost_;
    const sql::mark_sample sample = marks_.sample();
    if (!sample.problem.empty()) return {.bypass = sample.problem};
    if (marks_.committing() && sample.seen.quick != accounted_) continue;

    const std::lock_guard held{lock_};
    if (times_lost != times_lost_ || !is_still(sample.seen.quick)) continue;
    if (const auto caught_up = catch_up(sample)) return *caught_up;
  }
  return {.bypass = not_yet_accounted};
}

/// Nothing if it is worth another attempt.
std::optional<view> ledger::catch_up(const sql::mark_sample& sample) {
  const auto keys = usable_keys();
  std::optional<ledger_item> agreed;
  if (keys) {
    // In a round trip of its own, before any generation: a generation read before the ledger may
    // predate a commit that the ledger already counts.
    auto found = fetch(cache_.shared->new_batch(*keys), *keys);
    const auto agrees = [&] { return found->item && found->item->mark == sample.seen.lasting; };
    if (found && !agrees()) {
      if (!is_still(sample.seen.quick)) return {};
      if (found->item && !gap_has_lasted(*found->item)) return view{.bypass = not_yet_accounted};
      found = start_epoch(*keys, *found, sample.seen.lasting,
                          found->item ? unaccounted : "memcached had no ledger");
    }
    if (!found || !agrees()) return {};  // If a server failed, the next attempt goes without it.
    agreed = std::move(found->item);
  }
  gap_.reset();
  if (accounted_ != sample.seen.quick) replay_up_to(agreed, keys ? "" : unaccounted);
  if (agreed) replayed_ = std::move(*agreed);
  keys_ = keys;
  schema_ = sample.schema;
  accounted_ = sample.seen.quick;
  return agreed_view();
}

bool ledger::gap_has_lasted(const ledger_item& behind) {
  const auto now = cache::clock::now();
  if (!gap_ || gap_->stuck_at != behind.mark) gap_ = gap{behind.mark, now, now};
  const auto age = now - gap_->since;
  gap_->next_look = now + std::min<cache::clock::duration>(age, lasting_gap - age);
  return age >= lasting_gap;
}

/// Brings the bump log up to `item`: by its list of bumps if that reaches back far enough, else by
/// dropping the whole in-process tier.
void ledger::replay_up_to(const std::optional<ledger_item>& item, std::string_view why_not) {
  const auto missed = item && accounted_ != 0 ? item->bumps_since(replayed_) : std::nullopt;
  if (missed) return cache_.log.bump(*missed);
  if (accounted_ != 0 && !why_not.empty()) cache_.note_epoch(why_not);
  cache_.log.bump_everything();
  schema_ = 0;
}

void ledger::committed(sql::mark before, sql::mark after, const sql::changes& written) noexcept {
  const std::lock_guard held{lock_};
  try {
    account_for_commit(before, after, written);
  } catch (const std::exception& problem) {
    accounted_ = 0;  // It is now a gap like any other.
    cache_.events.cache_error(problem.what());
  }
}

void ledger::account_for_commit(sql::mark before, sql::mark after, const sql::changes& written) {
  const std::vector<cache::counter> bumps = cache_.bumps_for(written);
  const auto keys = usable_keys();
  std::optional<ledger_item> agreed;
  if (keys) agreed = publish(*keys, before, after, bumps, written.everything());

  if (!written.everything().empty()) {
    replay_up_to({}, keys ? "" : written.everything());
  } else if (accounted_ == before.quick) {
    cache_.bump_locally(bumps);
  } else {
    replay_up_to(agreed, keys ? "" : unaccounted);
  }
  keys_ = agreed ? keys : nullptr;
  if (agreed) replayed_ = std::move(*agreed);
  gap_.reset();
  accounted_ = after.quick;
}

/// Bumps, and only then advances the ledger. Returns the ledger once it is at `after`.
std::optional<ledger_item> ledger::publish(const cache::key_space& keys, sql::mark before,
                                           sql::mark after, std::span<const cache::counter> bumps,
                                           std::string_view everything) {
  auto found = fetch(cache_.shared->new_batch(keys), keys, bumps);
  for (int attempt = 0; found && attempt < most_attempts; ++attempt) {
    if (found->item && found->item->mark == after.lasting) return std::move(found->item);
    // We hold the write lock, and every healthy writer advances the ledger before giving it up. So
    // a ledger that is not at `before` is behind for good.
    if (everything.empty() && found->item && found->item->mark == before.lasting) {
      ledger_item next = *found->item;
      next.advance(after.lasting, bumps);
      // No cas, which is a send of its own. What this says stays true, so it can do no harm by
      // arriving late or by replacing a reader's new epoch.
      found = store_ledger(keys, *found, store::verb::set, next);
    } else {
      found =
          start_epoch(keys, *found, after.lasting, everything.empty() ? unaccounted : everything);
    }
  }
  return {};
}

std::optional<ledger::reading> ledger::fetch(store::batch requests, const cache::key_space& keys,
                                             std::span<const cache::counter> bumps) const {
  const std::size_t answer = requests.get(ledger_placement, keys.ledger());
  if (!cache_.shared->bump(keys, bumps, requests)) return {};
  const store::item& held = requests[answer];
  return reading{held.found ? ledger_item::parse(held.value) : std::nullopt, held.found, held.cas};
}

/// Returns what the ledger is afterwards, which is another's if they changed it first.
std::optional<ledger::reading> ledger::store_ledger(const cache::key_space& keys,
                                                    const reading& old, store::verb how,
                                                    const ledger_item& next) {
  store::batch requests = cache_.shared->new_batch(keys);
  requests.send(ledger_placement, {how, keys.ledger(), next.bytes(), 0, old.cas});
  auto found = fetch(std::move(requests), keys);
  // A refused set deletes what was there.
  const bool refused = found && (found == old || (how == store::verb::set && !found->key_exists));
  if (!refused) return found;
  // A full server that may not evict. Without a pause, every read would try again.
  cache_.events.cache_error("memcached would not store the ledger, and is left out for a moment");
  refused_at_ = cache::clock::now();
  return {};
}

std::optional<ledger::reading> ledger::start_epoch(const cache::key_space& keys, const reading& old,
                                                   std::uint64_t mark, std::string_view reason) {
  const ledger_item fresh = ledger_item::new_epoch(mark);
  auto found = store_ledger(keys, old, old.key_exists ? store::verb::cas : store::verb::add, fresh);
  if (found && found->item && found->item->epoch == fresh.epoch) cache_.note_epoch(reason);
  return found;
}

std::vector<std::pair<std::string, std::string>> ledger::describe() {
  const sql::mark_sample sample = marks_.sample();
  std::vector<std::pair<std::string, std::string>> lines{
      {"protocol", "ledger"},
      {"mark",
       sample.problem.empty() ? base::hex(sample.seen.lasting) : std::string{sample.problem}}};
  const auto keys = cache_.shared ? cache_.shared->keys(database_) : nullptr;
  const auto found = keys ? fetch(cache_.shared->new_batch(*keys), *keys) : std::nullopt;
  if (!found || !found->item) {
    lines.emplace_back("ledger", !cache_.shared ? "in the process"
                                 : found        ? "missing"
                                                : "unreachable");
    return lines;
  }
  lines.emplace_back("ledger", found->item->mark == sample.seen.lasting ? "agrees" : "behind");
  lines.emplace_back("accounted mark", base::hex(found->item->mark));
  lines.emplace_back("epoch", base::hex(found->item->epoch));
  lines.emplace_back("bumps in epoch", std::to_string(found->item->bump_count));
  return lines;
}

}  // namespace larder::core
