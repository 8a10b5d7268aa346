#include "store/batch.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace larder::store {
namespace {

// Once a frozen server's socket is full, libmemcached waits a whole timeout for each key of a get.
constexpr std::size_t keys_in_a_wave = 500;
constexpr std::size_t bytes_in_a_wave = std::size_t{1} << 20U;

// Below libmemcached's write buffer. A command that fills that exactly is held back by the kernel
// until more is sent, so anything larger is followed by a get.
constexpr std::size_t little = 8000;

std::size_t size_of(const command& order) {
  constexpr std::size_t command_line = 80;
  return command_line + order.key.size() + order.value.size();
}

}  // namespace

batch::batch(cluster& servers, const fleet& members)
    : servers_{servers}, fleet_{members}, lanes_(members.members.size()) {
  items_.reserve(4);
}

void batch::send(std::uint64_t placement, command order) {
  lanes_[fleet_.member_for(placement)].commands.push_back(std::move(order));
}

void batch::send_to_all(const command& order) {
  for (lane& share : lanes_) share.commands.push_back(order);
}

std::size_t batch::get(std::uint64_t placement, std::string key) {
  auto& gets = lanes_[fleet_.member_for(placement)].gets;
  if (gets.empty()) gets.reserve(4);
  gets.push_back(items_.size());
  items_.push_back({std::move(key)});
  return gets.back();
}

void batch::plan_wave(lane& share) {
  std::size_t bytes = 0;
  std::size_t increments = 0;
  std::size_t next = share.commands_done;
  for (; next < share.commands.size() && bytes < bytes_in_a_wave && increments < keys_in_a_wave;
       ++next) {
    bytes += size_of(share.commands[next]);
    increments += share.commands[next].action == verb::incr ? 1 : 0;
  }
  share.wave_commands = next - share.commands_done;
  const bool room_for_gets = next == share.commands.size() && bytes < 8 * little;
  const std::size_t gets =
      room_for_gets ? std::min(keys_in_a_wave - increments, share.gets.size() - share.gets_done)
                    : 0;
  share.wave_items.clear();
  share.wave_items.reserve(gets + increments + 2);
  for (std::size_t i = 0; i < gets; ++i) {
    share.wave_items.push_back(&items_[share.gets[share.gets_done++]]);
  }
  share.increments =
      increments > 0 ? std::make_unique<receipt>(servers_.prefix_, share.wave()) : nullptr;
  if (share.increments) share.increments->ask(share.wave_items);
  if (!asks_for_token_) return;
  // An error can look like a miss. The token, asked last, proves that the whole reply is real, and
  // that it comes from the server that the fleet means.
  share.token.key = servers_.token_key_;
  share.wave_items.push_back(&share.token);
}

/// False if the server has been left out since the fleet was formed: no call waits for it twice.
bool batch::connect(std::size_t member) {
  lane& share = lanes_[member];
  if (share.connection) return true;
  const std::size_t server = fleet_.members[member].server;
  share.connection = servers_.borrow(server);
  share.reused = share.connection != nullptr;
  if (!share.reused && !servers_.is_left_out(server)) share.connection = servers_.open(server);
  if (!share.connection) give_up(member);
  return share.connection != nullptr;
}

/// Ends a lane whose server failed. It may yet apply what it was sent, and a lease that nobody
/// knows they hold would keep others waiting, so its leases are deleted when it returns.
void batch::give_up(std::size_t member) {
  lane& share = lanes_[member];
  const std::size_t server = fleet_.members[member].server;
  for (const command& order : std::span{share.commands}.subspan(share.commands_done)) {
    const bool takes_lease = order.action == verb::add && order.ttl != 0;
    if (takes_lease || order.action == verb::remove) servers_.remove_on_return(server, order.key);
  }
  if (share.connection) servers_.leave_out(server, share.connection->problem());
  share = {};
}

bool batch::send_wave(lane& share, bool again) {
  if (share.increments && !share.connection->send(share.increments->stamp())) return false;
  for (const command& order : share.wave()) {
    // A second `add` or `renew` could arrive late and bring back a generation that has been used.
    if (again && order.action == verb::add) continue;
    const bool sent = again && order.action == verb::renew
                          ? share.connection->send({verb::remove, order.key})
                          : share.connection->send(order);
    if (!sent) return false;
  }
  return share.connection->ask(share.wave_items);
}

bool batch::finish_wave(std::size_t member) {
  lane& share = lanes_[member];
  const auto& [server, token, seed] = fleet_.members[member];
  bool answered = share.sent && share.connection->collect(share.wave_items);
  if (!answered && share.reused && !share.connection->timed_out()) {
    // An idle connection dies with a restart, or holds the error of a command that was posted.
    share.connection = servers_.open(server);
    share.reused = false;
    answered = send_wave(share, true) && share.connection->collect(share.wave_items);
  }
  if (!answered) {
    give_up(member);
    return false;
  }
  share.commands_done += share.wave_commands;
  share.wave_items.clear();
  if (share.increments) share.increments->remove_doubtful(share.commands);
  if (!asks_for_token_ || (share.token.found && share.token.value == token)) return true;
  servers_.events_.cache_error(
      fmt::format("memcached {} was restarted or flushed", servers_.servers_[server].where.text));
  servers_.identify(server);
  return false;
}

bool batch::run() {
  bool good = true;
  for (bool more = true; more && good;) {
    more = false;
    for (std::size_t member = 0; member < lanes_.size(); ++member) {
      lane& share = lanes_[member];
      if (share.commands_done == share.commands.size() && share.gets_done == share.gets.size()) {
        continue;
      }
      if (!connect(member)) {
        good = false;
        continue;
      }
      more = true;
      plan_wave(share);
      share.sent = send_wave(share, false);
    }
    if (more) servers_.events_.round_trip();
    for (std::size_t member = 0; member < lanes_.size(); ++member) {
      if (!lanes_[member].wave_items.empty()) good = finish_wave(member) && good;
    }
  }
  for (std::size_t member = 0; member < lanes_.size(); ++member) {
    auto& connection = lanes_[member].connection;
    if (connection) servers_.give_back(fleet_.members[member].server, std::move(connection));
  }
  return good;
}

void batch::post() {
  for (std::size_t member = 0; member < lanes_.size(); ++member) {
    lane& share = lanes_[member];
    std::size_t bytes = 0;
    for (const command& order : share.commands) bytes += size_of(order);
    if (bytes == 0 || bytes >= little || !connect(member)) continue;
    const auto sent = [&](const command& order) { return share.connection->send(order); };
    if (std::ranges::all_of(share.commands, sent) && share.connection->flush()) {
      share.commands_done = share.commands.size();
    } else {
      give_up(member);
    }
  }
  (void)run();
}

}  // namespace larder::store
