#include "cache/flights.hpp"

#include <algorithm>

namespace larder::cache {

flights::ticket flights::start_or_wait(std::uint32_t key_hash, clock::time_point deadline) {
  std::unique_lock lock{lock_};
  const auto self = std::this_thread::get_id();
  const auto running = std::ranges::find(flights_, key_hash, &flight::key_hash);
  if (running == flights_.end() || running->pilot == self) {
    flights_.push_back({key_hash, ++last_number_, self});
    return {*this, last_number_};
  }
  landed_.wait_until(lock, deadline, [&, number = running->number] {
    return std::ranges::find(flights_, number, &flight::number) == flights_.end();
  });
  return {};
}

void flights::land(std::uint64_t number) {
  {
    const std::lock_guard lock{lock_};
    std::erase_if(flights_, [&](const flight& each) { return each.number == number; });
  }
  landed_.notify_all();
}

}  // namespace larder::cache
