#include "store/cluster.hpp"

#include "base/hash.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <utility>

namespace larder::store {
namespace {

constexpr std::chrono::milliseconds probe_interval{250};
constexpr std::size_t usual_item_limit = std::size_t{1} << 20U;
constexpr std::size_t item_overhead = 320;  // memcached's header, and the longest key
constexpr std::size_t most_removals_kept = 256;

bool is_token(const item& held) {
  return held.found && held.value.size() == 16 &&
         held.value.find_first_not_of("0123456789abcdef") == std::string::npos;
}

/// The token is drawn anew whenever it is lost. Putting the old one back could give two servers one
/// name, if the address has moved to another machine.
bool read_token(link& connection, item& token) {
  const std::array asked{&token};
  const auto read = [&] { return connection.ask(asked) && connection.collect(asked); };
  if (!read()) return false;
  if (is_token(token)) return true;
  if (token.found && !connection.send({verb::remove, token.key})) return false;
  return connection.send({verb::add, token.key, base::hex(base::random_word())}) && read() &&
         is_token(token);
}

}  // namespace

std::size_t fleet::member_for(std::uint64_t placement) const {
  if (members.size() == 1) return 0;
  const auto winner = std::ranges::max_element(
      members, {}, [&](const member& each) { return base::hash(placement, each.seed); });
  return static_cast<std::size_t>(winner - members.begin());
}

cluster::cluster(const std::vector<address>& addresses, std::string_view prefix,
                 std::chrono::milliseconds timeout, base::events& events)
    : prefix_{prefix},
      token_key_{fmt::format("{}:token", prefix)},
      timeout_{timeout},
      events_{events} {
  for (const address& where : addresses) servers_.push_back({where});
  for (std::size_t index = 0; index < servers_.size(); ++index) identify(index);
}

cluster::~cluster() {
  {
    const std::lock_guard lock{lock_};
    stopping_ = true;
  }
  wake_.notify_all();
  if (prober_.joinable()) prober_.join();
}

std::shared_ptr<const fleet> cluster::current() const {
  const std::lock_guard lock{lock_};
  return fleet_;
}

std::vector<server_status> cluster::status() {
  std::vector<server_status> all;
  for (std::size_t index = 0; index < servers_.size(); ++index) {
    identify(index);
    const std::lock_guard lock{lock_};
    const server& each = servers_[index];
    all.push_back({each.where.text, !each.token.empty(), each.token});
  }
  return all;
}

std::unique_ptr<link> cluster::open(std::size_t index) const {
  return std::make_unique<link>(servers_[index].where, timeout_);
}

std::unique_ptr<link> cluster::borrow(std::size_t index) {
  const std::lock_guard lock{lock_};
  auto& idle = servers_[index].idle;
  if (idle.empty()) return nullptr;
  auto last = std::move(idle.back());
  idle.pop_back();
  return last;
}

void cluster::give_back(std::size_t index, std::unique_ptr<link> idle) {
  const std::lock_guard lock{lock_};
  if (!servers_[index].token.empty()) servers_[index].idle.push_back(std::move(idle));
}

bool cluster::is_left_out(std::size_t index) const {
  const std::lock_guard lock{lock_};
  return servers_[index].token.empty();
}

void cluster::remove_on_return(std::size_t index, const std::string& key) {
  const std::lock_guard lock{lock_};
  auto& keys = servers_[index].to_remove;
  if (keys.size() < most_removals_kept) keys.push_back(key);
}

bool cluster::catch_up_on_removals(std::size_t index, link& connection) {
  std::unique_lock lock{lock_};
  const auto keys = std::exchange(servers_[index].to_remove, {});
  lock.unlock();
  return std::ranges::all_of(keys, [&](const auto& key) {
    return connection.send({verb::remove, key});
  });
}

void cluster::identify(std::size_t index) {
  auto connection = open(index);
  item token{token_key_};
  if (!read_token(*connection, token) || !catch_up_on_removals(index, *connection)) {
    const std::string& problem = connection->problem();
    return leave_out(index, problem.empty() ? "it would not store a token" : problem);
  }
  const std::size_t item_limit = connection->item_limit();

  const std::lock_guard lock{lock_};
  server& known = servers_[index];
  if (known.token == token.value) return;
  if (prober_.joinable() && known.token.empty()) {
    events_.log(log_level::info, fmt::format("memcached {} is in use", known.where.text));
  }
  known.token = token.value;
  known.item_limit = item_limit;
  known.idle.clear();  // If it was restarted, they are all dead.
  known.idle.push_back(std::move(connection));
  form_fleet();
}

void cluster::leave_out(std::size_t index, std::string_view problem) {
  const std::lock_guard lock{lock_};
  server& known = servers_[index];
  if (known.token.empty() && std::this_thread::get_id() == prober_.get_id()) return;
  events_.cache_error(
      fmt::format("memcached {} is left out until it answers: {}", known.where.text, problem));
  known.token.clear();
  known.idle.clear();
  form_fleet();
  if (!prober_.joinable()) prober_ = std::thread{[this] { probe_until_stopped(); }};
}

void cluster::form_fleet() {
  auto next = std::make_shared<fleet>();
  std::size_t item_limit = usual_item_limit;
  for (std::size_t index = 0; index < servers_.size(); ++index) {
    const server& each = servers_[index];
    if (each.token.empty()) continue;
    next->members.push_back({index, each.token, base::hash(each.token)});
    item_limit = std::min(item_limit, each.item_limit);
  }
  next->whole = next->members.size() == servers_.size();
  next->largest_value = item_limit - item_overhead;

  // Two addresses with one token are one server.
  std::ranges::sort(next->members, {}, &fleet::member::token);
  const auto twins =
      std::unique(next->members.begin(), next->members.end(),
                  [](const auto& left, const auto& right) { return left.token == right.token; });
  next->members.erase(twins, next->members.end());
  for (const auto& each : next->members) next->id = base::hash(each.token, next->id);
  fleet_ = next->members.empty() ? nullptr : std::move(next);
}

void cluster::probe_until_stopped() {
  std::unique_lock lock{lock_};
  while (!wake_.wait_for(lock, probe_interval, [this] { return stopping_; })) {
    for (std::size_t index = 0; index < servers_.size() && !stopping_; ++index) {
      if (!servers_[index].token.empty()) continue;
      lock.unlock();
      identify(index);
      lock.lock();
    }
  }
}

}  // namespace larder::store
