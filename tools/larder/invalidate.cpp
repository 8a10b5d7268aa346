// `larder invalidate`: drops entries in every process.

#include "commands.hpp"
#include "display.hpp"

#include <larder/errors.hpp>

#include <nlohmann/json.hpp>

namespace tool {

exit_code run_invalidate(const target& chosen, const invalidate_arguments& given) {
  if (!given.all && given.tables.empty() && given.namespaces.empty()) {
    throw larder::usage_error{"say what to invalidate: --table, --namespace or --all"};
  }
  if (!given.namespaces.empty() && chosen.settings.memcached.empty()) {
    throw larder::usage_error{
        "--namespace needs the service's --memcached; for a cache in the process, use --all"};
  }
  const larder::database db = chosen.open_existing();
  const auto tell = [&](std::string_view what) {
    if (!chosen.json) print_line("invalidated {}", printable(what));
  };
  for (const std::string& table : given.tables) {
    db.invalidate_table(table);
    tell("table " + table);
  }
  for (const std::string& name : given.namespaces) {
    db.invalidate_namespace(name);
    tell("namespace " + name);
  }
  if (given.all) {
    db.invalidate_all();
    tell("everything");
  }
  if (chosen.json) {
    print_json({{"tables", given.tables}, {"namespaces", given.namespaces}, {"all", given.all}});
  }
  return exit_code::success;
}

}  // namespace tool
