#include "torture/crew.hpp"

#include <fmt/core.h>

#include <csignal>

namespace torture {
namespace {

constexpr double seconds_to_obey = 60;

}  // namespace

crew::crew(board& shared, worker_settings common, std::vector<std::string> addresses_of_first,
           std::string tier)
    : board_{shared},
      common_{std::move(common)},
      addresses_of_first_{std::move(addresses_of_first)},
      tier_{std::move(tier)} {}

void crew::start(std::size_t index) {
  // What its last life held is free, and in doubt.
  for (row_record& row : board_.rows) {
    int holder = static_cast<int>(index) + 1;
    row.holder.compare_exchange_strong(holder, 0);
  }
  if (board_.workers.at(index).missing_servers != 0) board_.cache_outage.note();
  board_.workers.at(index).missing_servers = 0;
  board_.workers.at(index).next_order = order::none;

  common_.seed += 2;
  worker_settings settings = common_;
  settings.index = index;
  if (index == 0) settings.memcached = addresses_of_first_;
  // When mixed, one has the tier, one does not, and the first takes turns.
  const std::size_t turn = index == 0 ? lives_[0] : index;
  settings.has_local_tier = tier_ == "mixed" ? turn % 2 == 1 : tier_ == "on";
  ++lives_.at(index);
  running_.at(index).emplace(settings.command());
}

void crew::start_all() {
  for (std::size_t index = 0; index < worker_count; ++index) start(index);
}

void crew::stop_all() {
  for (worker_record& each : board_.workers) each.next_order = order::stop;
  for (auto& each : running_) {
    if (!support::eventually([&] { return each->has_ended(); }, seconds_to_obey)) {
      board_.fail(board_.other_failures, "a worker is stuck");
    } else if (each->wait() != 0) {
      board_.fail(board_.other_failures, fmt::format("a worker ended with {}", each->wait()));
    }
    each.reset();
  }
}

bool crew::tell(std::size_t index, order given) {
  std::atomic<order>& next = board_.workers.at(index).next_order;
  next = given;
  const auto taken = [&] { return next == order::none || running_.at(index)->has_ended(); };
  if (support::eventually(taken, seconds_to_obey)) return true;
  board_.fail(board_.other_failures, "a worker is stuck");
  return false;
}

bool crew::replace_when_dead(std::size_t index) {
  support::process& doomed = *running_.at(index);
  if (!support::eventually([&] { return doomed.has_ended(); }, seconds_to_obey) ||
      doomed.wait() != 128 + SIGKILL) {
    board_.fail(board_.other_failures, "a worker that was to be killed is stuck, or crashed");
    return false;
  }
  start(index);
  return true;
}

void crew::check_alive() {
  for (auto& each : running_) {
    if (each->has_ended()) board_.fail(board_.other_failures, "a worker crashed");
  }
}

}  // namespace torture
