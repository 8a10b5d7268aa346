#include "torture/faults.hpp"

#include <algorithm>
#include <csignal>

namespace torture {
namespace {

using namespace std::chrono_literals;
using network = support::proxy::mode;

/// Null if the one that it picks is suffering already.
cache_node* healthy_node(arena& where) {
  cache_node& node = where.nodes.at(where.luck.below(where.nodes.size()));
  return node.heal ? nullptr : &node;
}

template <bool (*Harm)(arena&, const support::memcached_server&)>
bool on_a_server(arena& where) {
  const cache_node* node = healthy_node(where);
  return node != nullptr && Harm(where, node->server);
}

bool flush(arena& /*where*/, const support::memcached_server& server) {
  server.flush();
  return true;
}

/// Other faults go on meanwhile. About half outlast the workers' timeout.
template <class Harm, class Heal>
bool for_a_while(arena& where, Harm harm, Heal heal) {
  cache_node* node = healthy_node(where);
  if (node == nullptr) return false;
  where.shared->cache_outage.note();
  harm(*node);
  node->heal = [&where, node, heal] {
    heal(*node);
    where.shared->cache_outage.note();
  };
  node->heal_at = clock::now() + std::chrono::milliseconds{where.luck.below(300)};
  return true;
}

bool freeze_server(arena& where) {
  return for_a_while(
      where, [](cache_node& node) { node.server.freeze(); },
      [](cache_node& node) { node.server.thaw(); });
}

bool restart_server(arena& where) {
  return for_a_while(
      where, [](cache_node& node) { node.server.stop(); },
      [](cache_node& node) { node.server.start(); });
}

template <network Mode>
bool cut_off_first_worker(arena& where) {
  return for_a_while(
      where, [](cache_node& node) { node.way_of_first.set(Mode); },
      [](cache_node& node) { node.way_of_first.set(network::pass); });
}

template <order Way>
bool kill_worker(arena& where) {
  const std::size_t index = where.luck.below(worker_count);
  if (!where.workers.tell(index, Way) || !where.workers.replace_when_dead(index)) return false;
  where.database->audit(*where.shared);  // If it committed, all readers must now show that.
  return true;
}

/// For longer than readers wait for a writer to account for its commit.
bool pause_worker(arena& where) {
  const support::process& worker = where.workers[where.luck.below(worker_count)];
  worker.freeze();
  std::this_thread::sleep_for(40ms);
  worker.signal(SIGCONT);
  return true;
}

bool write_outside(arena& where) {
  return where.write_outside(where.luck.below(edition_id));
}

/// memcached keeps its entries, and nobody is watching the database.
bool write_while_all_are_stopped(arena& where) {
  where.workers.stop_all();
  const bool written = write_outside(where);
  where.workers.start_all();
  return written;
}

bool change_schema_outside(arena& where) {
  return where.write_outside(edition_id);
}

bool change_schema_inside(arena& where) {
  return where.workers.tell(where.luck.below(worker_count), order::change_schema);
}

template <void (subject::*Chore)()>
bool maintain(arena& where) {
  (*where.database.*Chore)();
  return true;
}

bool restart_database(arena& where) {
  where.shared->database_outage.last = clock::time_point::max();
  where.database->restart(where.luck.one_in(2));
  where.shared->database_outage.note();
  where.database->audit(*where.shared);
  return true;
}

}  // namespace

std::vector<fault> faults_for(const arena& where) {
  std::vector<fault> all{
      {"writer killed", kill_worker<order::die_writing>, 5},
      {"filler killed", kill_worker<order::die_filling>},
      {"worker paused", pause_worker, 2},
      {"write by another program", write_outside, 5},
      {"write while all workers are stopped", write_while_all_are_stopped},
      {"DDL by another program", change_schema_outside},
      {"DDL through larder", change_schema_inside},
      {"checkpoint", maintain<&subject::checkpoint>, 2},
      {"VACUUM", maintain<&subject::vacuum>},
      {"counters deleted", on_a_server<delete_counters>, 4},
      {"counters corrupted", on_a_server<corrupt_counters>, 2},
      {"entries corrupted", on_a_server<corrupt_entries>, 3},
      {"ledger or token lost", on_a_server<harm_bookkeeping>, 2},
      {"memcached flushed", on_a_server<flush>, 2},
      {"memcached overfilled", on_a_server<overfill>, 1, true},
      {"memcached frozen", freeze_server, 1, true},
      {"memcached restarted", restart_server, 1, true},
      {"one worker cut off", cut_off_first_worker<network::hang_up>, 1, true},
      {"one worker's requests delayed", cut_off_first_worker<network::hold_requests>, 1, true},
      {"one worker's replies delayed", cut_off_first_worker<network::hold_replies>, 1, true},
  };
  if (where.database->is_server()) all.push_back({"database restarted", restart_database, 1, true});
  return all;
}

std::vector<fault> deal_round(arena& where) {
  std::vector<fault> round;
  for (const fault& each : faults_for(where))
    round.insert(round.end(), each.copies_in_a_round, each);
  std::ranges::shuffle(round, where.luck.engine);
  const auto outages = std::stable_partition(round.begin(), round.end(),
                                             [](const fault& each) { return !each.is_outage; });
  // Some of the others strike during them.
  std::shuffle(outages - 5, round.end(), where.luck.engine);
  return round;
}

}  // namespace torture
