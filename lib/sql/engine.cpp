#include "sql/engine.hpp"

#include <larder/errors.hpp>

#include "base/text.hpp"
#include "sql/postgresql/engine.hpp"
#include "sql/sqlite/engine.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

namespace larder::sql {
namespace {

struct engine_kind {
  std::string_view scheme;
  std::unique_ptr<engine> (*open)(std::string_view rest, const engine_settings& settings);
  void (*install)(std::string_view rest, installation change);
};

std::unique_ptr<engine> open_sqlite(std::string_view rest, const engine_settings& settings) {
  return std::make_unique<sqlite::engine>(rest, settings);
}

/// The one place that names the engines.
constexpr std::array engine_kinds{
    engine_kind{"sqlite3", open_sqlite, nullptr},
#ifdef LARDER_WITH_POSTGRESQL
    engine_kind{"postgresql", postgresql::open, postgresql::install},
    engine_kind{"postgres", postgresql::open, postgresql::install},
#endif
};

/// Also takes the scheme off `url`.
const engine_kind& kind_of(std::string_view& url) {
  const std::size_t end = url.find("://");
  const std::string_view scheme = url.substr(0, end);
  if (end == std::string_view::npos || scheme.find_first_of(" =:@") != std::string_view::npos) {
    throw usage_error{"the URL does not start with an engine; write it like sqlite3://app.db"};
  }
  url.remove_prefix(end + 3);
  std::string known;
  for (const engine_kind& each : engine_kinds) {
    if (each.scheme == scheme) return each;
    known += fmt::format("{}{}://", known.empty() ? "" : ", ", each.scheme);
  }
  throw usage_error{fmt::format(
      "this build of larder has no engine named '{}'; it has {}{}", base::excerpt(scheme, 20),
      known,
      scheme.starts_with("postgres") ? ". Build it with libpq and LARDER_WITH_POSTGRESQL" : "")};
}

}  // namespace

std::unique_ptr<engine> open_engine(std::string_view url, const engine_settings& settings) {
  const engine_kind& chosen = kind_of(url);
  return chosen.open(url, settings);
}

void change_installation(std::string_view url, installation change) {
  const engine_kind& chosen = kind_of(url);
  if (chosen.install != nullptr) chosen.install(url, change);
}

std::vector<std::shared_ptr<const table_info>> tables_named(connection& on, std::string_view name) {
  if (auto found = on.describe(name)) return {std::move(found)};
  std::vector<std::shared_ptr<const table_info>> all;
  for (const listed_table& each : on.tables()) {
    if (auto found = each.bare_name == name ? on.describe(each.name) : nullptr) {
      all.push_back(std::move(found));
    }
  }
  return all;
}

bool is_scope(const options& user, const dialect& rules, std::string_view table,
              std::string_view column) {
  const std::string wanted = fmt::format("{}.{}", table, column);
  return std::ranges::any_of(user.scopes,
                             [&](const std::string& scope) { return rules.fold(scope) == wanted; });
}

}  // namespace larder::sql
