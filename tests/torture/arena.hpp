#pragma once

#include "support/memcached_server.hpp"
#include "support/proxy.hpp"
#include "torture/board.hpp"
#include "torture/crew.hpp"
#include "torture/dice.hpp"
#include "torture/subject.hpp"

#include <array>
#include <functional>
#include <memory>
#include <string>
#include <thread>

namespace torture {

/// One memcached, and the way to it of the first worker.
struct cache_node {
  explicit cache_node(const std::vector<std::string>& flags) : server{flags} {}

  support::memcached_server server;
  support::proxy way_of_first{server.address()};

  /// Set while a fault lasts.
  std::function<void()> heal{};
  clock::time_point heal_at{};
};

/// All that one run sets up, and that its faults act on.
class arena {
 public:
  arena(const std::string& engine, const std::string& tier, std::uint64_t seed);

  /// Writes the row as another program. False if a worker is writing it.
  bool write_outside(row_id id);

  /// Ends the faults that are due to end by `now`.
  void heal(clock::time_point now);

  dice luck;
  const support::scratch_folder folder;
  const std::shared_ptr<board> shared;
  const std::unique_ptr<subject> database;
  std::array<cache_node, 3> nodes;
  crew workers;

 private:
  std::jthread ageing_;
};

}  // namespace torture
