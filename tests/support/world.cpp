#include "support/world.hpp"

#include <fmt/core.h>

#include <array>
#include <utility>

namespace support {
namespace {

std::vector<memcached_server*> servers_for(store cache) {
  if (cache == store::in_process) return {};
  static memcached_server first;
  if (cache == store::memcached) return {&first};
  static memcached_server local{{}, memcached_server::transport::unix_socket};
  if (cache == store::memcached_alone) return {&local};
  static memcached_server third;
  return {&first, &local, &third};
}

}  // namespace

std::ostream& operator<<(std::ostream& out, const setup& shown) {
  constexpr std::array engines{"SQLite with WAL", "SQLite with a rollback journal", "PostgreSQL"};
  constexpr std::array stores{"in-process", "memcached", "memcached alone", "three servers"};
  return out << engines.at(static_cast<std::size_t>(shown.database)) << ", "
             << stores.at(static_cast<std::size_t>(shown.cache));
}

const std::vector<setup>& every_setup() {
  static const std::vector<setup> all = [] {
    std::vector<setup> each;
    for (const engine database : {engine::sqlite_wal, engine::sqlite_journal}) {
      for (const store cache :
           {store::in_process, store::memcached, store::memcached_alone, store::three_servers}) {
        each.push_back({database, cache});
      }
    }
#ifdef LARDER_WITH_POSTGRESQL
    each.push_back({engine::postgresql, store::in_process});
    each.push_back({engine::postgresql, store::memcached});
#endif
    return each;
  }();
  return all;
}

const std::vector<setup>& shared_setups() {
  static const std::vector<setup> shared = [] {
    std::vector<setup> each = every_setup();
    std::erase_if(each, [](const setup& one) { return one.cache == store::in_process; });
    return each;
  }();
  return shared;
}

world::world(setup chosen)
    : is{chosen},
      data_{test_database::create(chosen.database)},
      servers_{servers_for(chosen.cache)} {
  static int worlds = 0;
  prefix_ = fmt::format("world{}", ++worlds);
}

larder::options world::options(larder::options base) const {
  for (const memcached_server* server : servers_) base.memcached.push_back(server->address());
  if (is.cache == store::memcached_alone || is.cache == store::three_servers) base.local_bytes = 0;
  base.prefix = prefix_;
  base.cache_timeout = std::chrono::seconds{10};  // A busy machine is not an outage.
  base.on_connect = [database = data_.get(), own = base.on_connect](soci::session& connection) {
    database->count_selects(connection);
    if (own) own(connection);
  };
  return base;
}

larder::database world::open(larder::options base) const {
  return larder::database{data_->url(), options(std::move(base))};
}

std::uint64_t world::selects() {
  const std::uint64_t before = std::exchange(selects_seen_, data_->selects());
  return selects_seen_ - before;
}

std::vector<std::string> world::keys(std::string_view part) const {
  std::vector<std::string> found;
  for (const memcached_server* server : servers_) {
    for (std::string& key : server->keys(part)) {
      if (key.starts_with(prefix_ + ':')) found.push_back(std::move(key));
    }
  }
  return found;
}

}  // namespace support
