#include "core/read_through.hpp"

#include "base/scope_exit.hpp"
#include "core/recording.hpp"
#include "core/still_current.hpp"
#include "core/thread_state.hpp"

#include <algorithm>
#include <thread>

namespace larder::core {
namespace {

using namespace std::chrono_literals;
using cache::clock;
using cache::finding;

// A waiter whose entry keeps being out of date on arrival does better to run the query itself.
constexpr int most_fills_awaited = 2;

clock::time_point end_after(lifetime ttl) {
  return ttl < std::chrono::years{100} ? clock::now() + ttl : cache::never;
}

bool has_generations(std::span<const cache::dependency> dependencies) {
  return std::ranges::all_of(dependencies,
                             [](const cache::dependency& each) { return each.generation != 0; });
}

std::uint64_t checksum_of(const detail::row_set& rows) {
  return base::hash(rows.bytes.view());
}

}  // namespace

void read_through::run(std::span<wanted> entries, filler fill) {
  for (wanted& entry : entries) {
    for (const cache::counter& name : terms_.settings.namespaces)
      entry.dependencies.push_back({name});
    look_in_process(entry);
    if (!entry.source || entry.shadow) open_.push_back(&entry);
  }
  if (open_.empty()) return;

  wanted& first = *open_.front();
  first.wants_lease = first.wants_lease && !first.is_quick_refill &&
                      !cache_.history.was_futile(cache_.local.hash_of(first.key));
  const cache::flights::ticket flight = wait_for_threads();
  const base::scope_exit give_up_leases{[&] {
    const std::array<cache::probe*, 1> leased{&first};
    if (first.holds_lease) cache_.shared->finish(*view_.keys, {}, leased);
  }};
  if (view_.keys && (open_.size() > 1 || is_worth_sharing(first))) look_in_memcached();
  if (!open_.empty()) fill_and_store(fill);
}

bool read_through::must_poll(const cache::dependency& each) const {
  return cache_.shared && database_.consistency->must_poll(each.source);
}

std::vector<cache::probe*> read_through::open_probes() const {
  std::vector<cache::probe*> probes;
  probes.reserve(open_.size());
  for (wanted* entry : open_) {
    if (!entry->source) probes.push_back(entry);
  }
  return probes;
}

void read_through::drop_answered() {
  std::erase_if(open_, [](const wanted* entry) { return entry->source && !entry->shadow; });
}

void read_through::answer(wanted& entry, origin source,
                          std::span<const cache::dependency> dependencies) {
  entry.source = source;
  recording::note(database_, dependencies, entry.ends);
}

void read_through::look_in_process(wanted& entry) {
  const bool recorded = thread_state::get().remembering != nullptr;
  const base::pin held;
  const cache::local_entry* found = cache_.local.find(held, entry.key);
  if (found == nullptr) return;
  const cache::entry_terms* kept = found->terms();
  entry.is_quick_refill = kept != nullptr && kept->quick_to_fill;
  cache::moment at;
  if (!found->is_current(cache_.log, view_.now, at)) return;
  // What is built from an entry can be shared only with that entry's generations.
  if (recorded && view_.keys && !has_generations(kept->dependencies)) return;

  entry.value = found->value();
  if (kept != nullptr) {
    entry.ends = kept->expires;
    entry.hit_checksum = kept->checksum;
    // What is built from this read may be kept for longer than this entry may be stale.
    const bool strict = recorded || entry.shadow;
    if (kept->polled && (strict || !found->needs_no_poll(at))) {
      entry.recorded = kept->dependencies;
      entry.held.clear();
      std::ranges::copy_if(kept->dependencies, std::back_inserter(entry.held),
                           [this](const cache::dependency& each) { return must_poll(each); });
      return;
    }
  }
  std::vector<cache::dependency> by_id;
  if (recorded && !cache_.shared) {
    for (const std::uint64_t id : found->counter_ids()) {
      by_id.push_back({cache::counter::unlabelled(id)});
    }
  }
  terms_.counts.local_hit(held.thread_number());
  answer(entry, origin::hit, cache_.shared ? kept->dependencies : by_id);
}

/// Without memcached's leases, threads of this process at least take turns.
cache::flights::ticket read_through::wait_for_threads() {
  wanted& entry = *open_.front();
  cache::flights::ticket flight;
  if (!entry.wants_lease || view_.keys || entry.source) return flight;
  const auto deadline = clock::now() + database_.settings.fill_timeout;
  for (int waits = 0; !flight && !entry.source && waits < most_fills_awaited; ++waits) {
    flight = cache_.fills.start_or_wait(cache_.local.hash_of(entry.key), deadline);
    look_in_process(entry);
  }
  drop_answered();
  return flight;
}

/// False for a refill that memcached would only slow down. Its entry then stays in the process.
bool read_through::is_worth_sharing(const wanted& entry) const {
  const bool needs_generations = !view_.log_has_all_tables || entry.is_fragment ||
                                 !terms_.settings.namespaces.empty() ||
                                 thread_state::get().remembering != nullptr;
  return !entry.is_quick_refill || needs_generations ||
         cache_.history.next_refill_is_shared(terms_.counts.number());
}

void read_through::name_in_memcached(wanted& entry) const {
  const std::array<std::uint64_t, 2> setting{view_.epoch, terms_.state.digest};
  entry.request =
      base::sha256({base::bytes_of(setting), terms_.what, entry.arguments, terms_.settings.bytes});
  entry.placement = terms_.settings.group ? base::hash(*terms_.settings.group)
                                          : base::hash(entry.arguments, base::hash(terms_.what));
}

void read_through::look_in_memcached() {
  began_ = clock::now();
  for (wanted* entry : open_) name_in_memcached(*entry);
  const std::vector<cache::probe*> probes = open_probes();
  const cache::knowledge known{view_.sums.get(), view_.log_has_all_tables ? view_.now : 0};
  cache_.shared->look_up(*view_.keys, probes, known);

  wanted& first = *open_.front();
  if (open_.size() == 1 && first.outcome == finding::must_fill) {
    cache_.history.note_vain_look(clock::now() - began_);
  }
  // Only a read of one entry asks for a lease. It holds no connection while it waits.
  if (first.outcome == finding::being_filled) {
    const auto deadline = clock::now() + database_.settings.fill_timeout;
    std::chrono::microseconds pause = 50us;
    for (int fills = 0; first.outcome == finding::being_filled && fills < most_fills_awaited &&
                        clock::now() < deadline;) {
      std::this_thread::sleep_for(pause = std::min<std::chrono::microseconds>(2 * pause, 20ms));
      const std::string holder = first.lease;
      cache_.shared->look_up(*view_.keys, probes, known);
      fills += first.lease != holder ? 1 : 0;
    }
    // Its holder may be dead. Once we have filled, the lease must not make others wait again.
    if (first.outcome == finding::being_filled && clock::now() >= deadline)
      first.holds_lease = true;
  }
  for (wanted* entry : open_) take_finding(*entry);
  drop_answered();
}

void read_through::note_poll(const wanted& entry) const {
  if (terms_.limits.max_staleness == 0ms) return;
  const base::pin held;
  const cache::local_entry* found = cache_.local.find(held, entry.key);
  const cache::entry_terms* kept = found != nullptr ? found->terms() : nullptr;
  // It may have been replaced since, by one whose generations we did not check.
  if (kept != nullptr && same_generations(kept->dependencies, entry.recorded)) {
    kept->polled_at = began_;
  }
}

void read_through::take_finding(wanted& entry) {
  if (entry.outcome == finding::confirmed) {
    note_poll(entry);
    entry.dependencies = std::move(entry.recorded);
    terms_.counts.local_hit(base::this_thread().number);
    return answer(entry, origin::hit, entry.dependencies);
  }
  if (entry.outcome != finding::hit) return;
  detail::decoded content;
  try {
    content = terms_.form.decode(entry.rows);
  } catch (const std::exception&) {
    // Another build's idea of the type. If the fault is in the data, the fill will show it too.
    entry.outcome = finding::must_fill;
    return;
  }
  entry.ends = entry.expires == 0 ? cache::never
                                  : end_after(lifetime{entry.expires - cache::unix_milliseconds()});
  if (entry.shadow) entry.hit_checksum = checksum_of(entry.rows);
  entry.value = content.value;
  keep_in_process(entry, std::move(content));
  terms_.counts.shared_hit();
  if (entry.is_quick_refill) cache_.history.note_refill_hit(terms_.counts.number());
  answer(entry, origin::hit, entry.dependencies);
}

void read_through::fill_and_store(filler fill) {
  // From before the fill, since that is how old the data may be.
  const clock::time_point ends = end_after(terms_.settings.ttl.value_or(terms_.limits.ttl));
  for (wanted* entry : open_) {
    entry->rows = {};
    if (entry->source) continue;
    entry->ends = ends;
    entry->value.reset();
  }
  const auto began = view_.keys ? clock::now() : clock::time_point{};
  fill(open_);
  filled_quickly_ = view_.keys && cache_.history.is_quick(clock::now() - began);

  std::vector<cache::probe*> to_share;
  for (wanted* entry : open_) {
    if (entry->source) {
      check_shadow(*entry);
    } else if (keep(*entry)) {
      to_share.push_back(entry);
    }
  }
  const std::array<cache::probe*, 1> leased{open_.front()};
  if (!to_share.empty()) cache_.shared->finish(*view_.keys, to_share, leased);
}

/// Answers from the filled rows. True if they should go to memcached too.
bool read_through::keep(wanted& entry) {
  detail::decoded content = terms_.form.decode(entry.rows);
  entry.value = content.value;
  const bool asked = entry.outcome == finding::must_fill || entry.outcome == finding::being_filled;
  const bool shareable = asked && has_generations(entry.dependencies);

  if (entry.unstorable.empty() && entry.rows.bytes.size() > database_.settings.max_entry_bytes) {
    entry.unstorable = "the result is over max_entry_bytes";
  }
  if (entry.unstorable.empty() && !keep_in_process(entry, std::move(content)) && !shareable) {
    entry.unstorable = cache_.shared ? "memcached does not answer, or a write raced with the read"
                                     : "the result is too large for local_bytes";
  }
  cache_.history.note_fill(cache_.local.hash_of(entry.key), entry.unstorable.empty());
  if (!entry.unstorable.empty()) {
    terms_.counts.bypass(entry.unstorable);
    recording::spoil("a read inside it could not be cached");
    entry.source = origin::bypass;
    return false;
  }
  terms_.counts.miss();
  answer(entry, origin::miss, entry.dependencies);
  entry.expires = entry.ends == cache::never
                      ? 0
                      : cache::unix_milliseconds() +
                            std::chrono::floor<lifetime>(entry.ends - clock::now()).count();
  return shareable;
}

bool read_through::keep_in_process(wanted& entry, detail::decoded content) {
  if (!cache_.local.enabled()) return false;
  const bool shadowed = database_.settings.shadow_fraction > 0;
  std::unique_ptr<cache::entry_terms> kept;
  if (cache_.shared || shadowed || entry.ends != cache::never ||
      terms_.limits.max_staleness > 0ms) {
    kept = std::make_unique<cache::entry_terms>();
    kept->expires = entry.ends;
    kept->max_staleness = terms_.limits.max_staleness;
    if (shadowed) kept->checksum = checksum_of(entry.rows);
  }
  if (cache_.shared) {
    kept->dependencies = entry.dependencies;
    for (const cache::dependency& each : entry.dependencies) {
      if (!must_poll(each)) continue;
      if (each.generation == 0) return false;
      kept->polled = true;
    }
    kept->polled_at = began_;
    kept->quick_to_fill = filled_quickly_;
  }
  return cache_.local.insert(cache::local_entry::make(entry.key, std::move(content),
                                                      entry.dependencies, view_.now,
                                                      terms_.counts.number(), std::move(kept)));
}

void read_through::check_shadow(wanted& entry) {
  const bool differs = checksum_of(entry.rows) != entry.hit_checksum;
  const auto& dependencies = entry.dependencies;
  const bool stale = differs && entry.unstorable.empty() &&
                     still_current(database_, view_, database_.consistency->exact(), dependencies);
  terms_.counts.shadow_check(!stale);
  if (!stale) return;
  cache_.events.log(log_level::error, "a hit differed from the database, and was dropped");
  const std::array home{dependencies.front().source};
  if (view_.keys) (void)cache_.shared->bump(*view_.keys, home);
  cache_.bump_locally(home);
  recording::spoil("a read inside it could not be cached");
  entry.value = terms_.form.decode(entry.rows).value;
}

}  // namespace larder::core
