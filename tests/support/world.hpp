#pragma once

#include <larder/larder.hpp>

#include "support/memcached_server.hpp"
#include "support/test_database.hpp"

#include <cstdint>
#include <memory>
#include <ostream>
#include <string>
#include <vector>

namespace support {

enum class store {
  in_process,
  memcached,        ///< One server on TCP, behind the in-process tier.
  memcached_alone,  ///< One server on a Unix socket, with the in-process tier off.
  three_servers,    ///< With the in-process tier off.
};

struct setup {
  engine database;
  store cache;

  [[nodiscard]] bool is_sqlite() const {
    return database == engine::sqlite_wal || database == engine::sqlite_journal;
  }
  friend std::ostream& operator<<(std::ostream& out, const setup& shown);
};

/// Each engine with each store: `GENERATE(from_range(every_setup()))`.
const std::vector<setup>& every_setup();

/// Those in which two processes can share entries.
const std::vector<setup>& shared_setups();

/// A fresh database, and a part of the cache that nobody else uses. The servers are started once
/// and shared by all worlds, so a test that harms a server starts its own.
class world {
 public:
  explicit world(setup chosen);

  [[nodiscard]] test_database& data() const { return *data_; }
  [[nodiscard]] const std::vector<memcached_server*>& servers() const { return servers_; }

  /// `base` with this world's store, and with selects counted.
  [[nodiscard]] larder::options options(larder::options base = {}) const;

  /// Each database opened here is like another process of the same service.
  [[nodiscard]] larder::database open(larder::options base = {}) const;

  /// How many selects the database has run since the last call.
  std::uint64_t selects();

  /// This world's keys that have `part` in them, on all its servers.
  [[nodiscard]] std::vector<std::string> keys(std::string_view part) const;

  const setup is;

 private:
  std::unique_ptr<test_database> data_;
  std::vector<memcached_server*> servers_;
  std::string prefix_;
  std::uint64_t selects_seen_ = 0;
};

}  // namespace support
