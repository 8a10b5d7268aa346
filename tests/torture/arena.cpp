#include "torture/arena.hpp"

#include "torture/rows.hpp"

#include <deque>
#include <utility>

namespace torture {
namespace {

using namespace std::chrono_literals;

constexpr int outside_holder = -1;

/// Little memory, and items so small that large entries need chunks.
cache_node small_node(bool evicts) {
  std::vector<std::string> flags{"-t", "2", "-m", "8", "-I", "16k", "-o", "slab_chunk_max=8192"};
  if (!evicts) flags.emplace_back("-M");
  return cache_node{flags};
}

/// Keeps each row's `aged` one grace period behind its `seen`: 100 ms, or 1 s for the schema.
void age_versions(const std::stop_token& stop, board& shared) {
  std::array<std::deque<std::pair<clock::time_point, version>>, row_count> waiting;
  for (; !stop.stop_requested(); std::this_thread::sleep_for(2ms)) {
    for (row_id id = 0; id < row_count; ++id) {
      auto& queue = waiting.at(id);
      const version seen = shared.rows.at(id).seen;
      const auto now = clock::now();
      if (seen > (queue.empty() ? shared.rows.at(id).aged.load() : queue.back().second)) {
        queue.emplace_back(now + (id == edition_id ? 1000ms : 100ms), seen);
      }
      for (; !queue.empty() && queue.front().first <= now; queue.pop_front()) {
        shared.rows.at(id).aged = queue.front().second;
      }
    }
  }
}

}  // namespace

arena::arena(const std::string& engine, const std::string& tier, std::uint64_t seed)
    : luck{seed},
      shared{board::open(folder / "board")},
      database{subject::create(engine)},
      nodes{small_node(true), small_node(true), small_node(false)},
      workers{*shared,
              {.board_path = folder / "board",
               .url = database->url(),
               .seed = luck.engine(),
               .memcached = {nodes[0].server.address(), nodes[1].server.address(),
                             nodes[2].server.address()}},
              {nodes[0].way_of_first.address(), nodes[1].way_of_first.address(),
               nodes[2].way_of_first.address()},
              tier} {
  shared->has_grace_period = database->is_server();
  std::deque<claim> first_versions;
  std::string script;
  for (row_id id = 0; id < row_count; ++id) {
    claim& row = first_versions.emplace_back(*shared, id, outside_holder);
    row.offer(luck, false);
    script += (script.empty() ? "" : ";") + row.sql();
  }
  database->write(script);
  for (claim& row : first_versions) {
    row.acknowledge();
    shared->rows.at(row.id).aged = row.next.number;
  }
  if (shared->has_grace_period) ageing_ = std::jthread{age_versions, std::ref(*shared)};
}

bool arena::write_outside(row_id id) {
  claim row{*shared, id, outside_holder};
  if (!row) return false;
  row.offer(luck, false);
  database->write(row.sql());
  row.acknowledge();
  return true;
}

void arena::heal(clock::time_point now) {
  for (cache_node& node : nodes) {
    if (node.heal && node.heal_at <= now) std::exchange(node.heal, {})();
  }
}

}  // namespace torture
