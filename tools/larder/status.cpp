// `larder status`: the servers, the generations, and the ledger or journal.

#include "commands.hpp"
#include "display.hpp"

#include <nlohmann/json.hpp>

#include <algorithm>

namespace tool {
namespace {

/// As a string, since many JSON readers round a number past 53 bits.
nlohmann::ordered_json generation_json(const std::optional<std::uint64_t>& generation) {
  if (!generation) return nullptr;
  return std::to_string(*generation);
}

table_cell generation_cell(const std::optional<std::uint64_t>& generation) {
  return {generation ? std::to_string(*generation) : "-", true};
}

void print_status_json(const larder::cache_status& now) {
  auto servers = nlohmann::ordered_json::array();
  for (const auto& server : now.servers) {
    servers.push_back({{"address", server.address}, {"up", server.up}, {"token", server.token}});
  }
  auto tables = nlohmann::ordered_json::array();
  for (const auto& table : now.tables) {
    tables.push_back({{"name", table.name},
                      {"object", generation_json(table.object)},
                      {"objects", generation_json(table.objects)},
                      {"uncached", table.uncached}});
  }
  auto consistency = nlohmann::ordered_json::object();
  for (const auto& [label, text] : now.consistency) consistency[label] = text;
  print_json({{"engine", now.engine},
              {"servers", servers},
              {"consistency", consistency},
              {"tables", tables}});
}

void print_status(const larder::cache_status& now) {
  print_field("engine", now.engine);
  if (now.servers.empty()) print_field("servers", "none given; each process has its own cache");
  for (const auto& server : now.servers) {
    print_field("server", server.address + (server.up ? " up, token " + server.token : " down"));
  }
  for (const auto& [label, text] : now.consistency) print_field(label, text);

  std::vector<std::vector<table_cell>> rows;
  for (const auto& table : now.tables) {
    rows.push_back({{table.name}, generation_cell(table.object), generation_cell(table.objects)});
  }
  write("\n");
  print_table({"table", "Object", "Objects"}, rows);
  print_uncached(now);
}

}  // namespace

void print_uncached(const larder::cache_status& now) {
  for (const auto& table : now.tables) {
    if (!table.uncached.empty()) print_field("not cached", table.uncached);
  }
}

exit_code run_status(const target& chosen) {
  const larder::cache_status now = chosen.open_existing().status();
  chosen.json ? print_status_json(now) : print_status(now);
  return std::ranges::all_of(now.servers, &larder::server_status::up) ? exit_code::success
                                                                      : exit_code::finding;
}

}  // namespace tool
