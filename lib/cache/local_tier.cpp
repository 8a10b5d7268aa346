#include "cache/local_tier.hpp"

#include "base/loan.hpp"

#include <thread>
#include <utility>

namespace larder::cache {
namespace {

constexpr std::size_t first_buckets = 64;
constexpr std::size_t retired_in_a_batch = 64;

}  // namespace

local_tier::local_tier(std::size_t budget) : budget_{budget}, buckets_{new table(first_buckets)} {}

local_tier::~local_tier() {
  unlinked_.buckets.reset(buckets_.load());
  for (const auto& first : *unlinked_.buckets) {
    for (local_entry* entry = first; entry != nullptr; entry = entry->next_in_bucket_) {
      unlinked_.entries.emplace_back(entry);
    }
  }
  release_values({&unlinked_, 1});
  for (retired& batch : waiting_) release_values({&batch, 1});
}

void local_tier::release_values(std::span<retired> unreachable) {
  std::vector<detail::object> values;
  for (retired& batch : unreachable) {
    values.reserve(values.size() + batch.entries.size());
    for (const auto& entry : batch.entries) values.push_back(std::move(entry->value_));
  }
  base::outlive_loans(std::move(values));
}

const local_entry* local_tier::search_after_growth(std::uint32_t hash, local_key key) const {
  while (growing_) std::this_thread::yield();
  return search(hash, key);
}

void local_tier::link(table& buckets, local_entry& entry) {
  auto& first = buckets[entry.hash_ & (buckets.size() - 1)];
  entry.next_in_bucket_.store(first.load(std::memory_order_relaxed), std::memory_order_release);
  first.store(&entry, std::memory_order_release);
}

void local_tier::retire(local_entry& entry) {
  unlinked_.entries.emplace_back(&entry);
  unlinked_.bytes += entry.bytes();
  table& buckets = *buckets_.load();
  auto* place = &buckets[entry.hash_ & (buckets.size() - 1)];
  while (place->load() != &entry) place = &place->load()->next_in_bucket_;
  place->store(entry.next_in_bucket_.load(), std::memory_order_release);
  queues_.remove(entry);
}

void local_tier::grow() {
  auto larger = std::make_unique<table>(2 * buckets_.load()->size());
  growing_ = true;
  for (const auto& first : *buckets_.load()) {
    for (local_entry* entry = first; entry != nullptr;) {
      link(*larger, *std::exchange(entry, entry->next_in_bucket_.load()));
    }
  }
  unlinked_.buckets.reset(buckets_.exchange(larger.release()));
  growing_ = false;
}

std::vector<local_tier::retired> local_tier::collect() {
  std::vector<retired> free_now;
  if (unlinked_.buckets || unlinked_.entries.size() >= retired_in_a_batch ||
      unlinked_.bytes > budget_ / retired_in_a_batch) {
    unlinked_.era = base::end_era();
    waiting_.push_back(std::exchange(unlinked_, {}));
  }
  while (!waiting_.empty() && base::era_is_over(waiting_.front().era)) {
    free_now.push_back(std::move(waiting_.front()));
    waiting_.pop_front();
  }
  return free_now;
}

bool local_tier::insert(local_entry::owner entry) {
  if (entry->bytes() > budget_ / 2) return false;
  const local_key key{entry->space_, entry->key_bytes()};
  entry->hash_ = hash_of(key);

  std::unique_lock lock{writing_};
  local_entry* replaced = search(entry->hash_, key);
  local_entry& added = *entry.release();
  link(*buckets_.load(), added);
  if (replaced != nullptr) retire(*replaced);
  for (; queues_.bytes() + added.bytes() > budget_; ++evictions_) retire(queues_.choose_victim());
  queues_.add(added, replaced);
  if (queues_.size() > buckets_.load()->size()) grow();
  std::vector<retired> unreachable = collect();
  lock.unlock();
  if (!unreachable.empty()) release_values(unreachable);
  return true;
}

local_tier::usage local_tier::used() const {
  const std::lock_guard lock{writing_};
  return {queues_.size(), queues_.bytes(), evictions_};
}

}  // namespace larder::cache
