// `larder explain`: what the cache would do with one statement.

#include "commands.hpp"
#include "display.hpp"
#include "request.hpp"

#include <nlohmann/json.hpp>

#include <utility>

namespace tool {
namespace {

void print_fields(std::string_view label, const std::vector<std::string>& items) {
  for (const std::string& item : items) print_field(std::exchange(label, {}), item);
}

}  // namespace

exit_code run_explain(const target& chosen, const explain_arguments& given) {
  const larder::parameters arguments = parse_parameters(given.parameters);
  const larder::explanation told = chosen.open_existing().explain(given.sql, arguments);
  if (chosen.json) {
    print_json({{"cached", told.cached},
                {"writes", told.writes},
                {"reason", told.reason},
                {"lives_in", told.lives_in},
                {"depends_on", told.depends_on},
                {"bumps", told.bumps}});
  } else if (told.cached) {
    print_field("cached", "yes");
    print_field("lives in", told.lives_in);
    print_fields("depends on", told.depends_on);
  } else {
    print_field("cached", "no");
    print_field("reason", told.reason.empty() ? "it writes" : told.reason);
    print_fields("bumps", told.bumps);
  }
  return told.cached || told.writes ? exit_code::success : exit_code::finding;
}

}  // namespace tool
