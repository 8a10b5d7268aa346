#include "cache/eviction_queues.hpp"

namespace larder::cache {

void eviction_queues::push(local_entry& entry, bool to_main) {
  queue& line = to_main ? main_ : small_;
  entry.in_main_queue_ = to_main;
  entry.older_ = line.newest;
  entry.newer_ = nullptr;
  (line.newest != nullptr ? line.newest->newer_ : line.oldest) = &entry;
  line.newest = &entry;
  line.bytes += entry.bytes();
  ++size_;
}

void eviction_queues::remove(local_entry& entry) {
  queue& line = entry.in_main_queue_ ? main_ : small_;
  (entry.older_ != nullptr ? entry.older_->newer_ : line.oldest) = entry.newer_;
  (entry.newer_ != nullptr ? entry.newer_->older_ : line.newest) = entry.older_;
  line.bytes -= entry.bytes();
  --size_;
}

std::uint32_t& eviction_queues::ghost_of(const local_entry& entry) {
  return ghosts_[entry.hash_ % ghosts_.size()];
}

void eviction_queues::add(local_entry& entry, const local_entry* replaced) {
  if (replaced != nullptr) {
    entry.uses_.store(replaced->uses_.load(std::memory_order_relaxed), std::memory_order_relaxed);
    push(entry, replaced->in_main_queue_);
  } else {
    push(entry, !ghosts_.empty() && ghost_of(entry) == entry.hash_);
  }
}

local_entry& eviction_queues::choose_victim() {
  if (ghosts_.size() <= size_ / 2) ghosts_.assign(size_, 0);
  // Readers raise `uses_` meanwhile, so the search is bounded by a count as well.
  for (std::size_t turns = 4 * size_;; --turns) {
    const bool from_small = main_.oldest == nullptr || small_.bytes > bytes() / 10;
    local_entry& oldest = *(from_small ? small_ : main_).oldest;
    const std::uint8_t uses = oldest.uses_.load(std::memory_order_relaxed);
    if (uses == 0 || turns == 0) {
      if (from_small) ghost_of(oldest) = oldest.hash_;
      return oldest;
    }
    oldest.uses_.store(from_small ? 0 : uses - 1, std::memory_order_relaxed);
    remove(oldest);
    push(oldest, true);
  }
}

}  // namespace larder::cache
