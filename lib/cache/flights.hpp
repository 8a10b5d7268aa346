#pragma once

#include "cache/local_entry.hpp"

#include <condition_variable>
#include <cstdint>
#include <mutex>
#include <thread>
#include <vector>

namespace larder::cache {

/// The fills under way in this process, so that one thread runs a query while the others wait.
/// A waiter gets no result from here: the running query may predate a commit that the waiter must
/// see, so it looks in the cache again like anyone else.
class flights {
 public:
  /// Ends the flight when it goes. Empty for a thread that waited instead.
  class ticket {
   public:
    ticket() = default;
    ticket(flights& owner, std::uint64_t number) : owner_{&owner}, number_{number} {}
    ticket(ticket&& other) noexcept { *this = std::move(other); }
    ticket& operator=(ticket&& other) noexcept {
      std::swap(owner_, other.owner_);
      std::swap(number_, other.number_);
      return *this;
    }
    ~ticket() {
      if (owner_ != nullptr) owner_->land(number_);
    }

    explicit operator bool() const { return owner_ != nullptr; }

   private:
    flights* owner_ = nullptr;
    std::uint64_t number_ = 0;
  };

  /// Starts a flight, or waits for another thread's to end, until `deadline` at most.
  ticket start_or_wait(std::uint32_t key_hash, clock::time_point deadline);

 private:
  struct flight {
    std::uint32_t key_hash;
    std::uint64_t number;
    std::thread::id pilot;
  };

  void land(std::uint64_t number);

  std::mutex lock_;
  std::condition_variable landed_;
  std::vector<flight> flights_;
  std::uint64_t last_number_ = 0;
};

}  // namespace larder::cache
