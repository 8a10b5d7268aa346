#include "sql/engine.hpp"

#include <larder/errors.hpp>

#include "base/text.hpp"
#include "sql/sqlite/engine.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace larder::sql {

std::unique_ptr<engine> open_engine(std::string_view url, engine_settings settings) {
  const std::size_t end = url.find("://");
  const std::string_view scheme = url.substr(0, end);
  if (end == std::string_view::npos || scheme.find_first_of(" =:@") != std::string_view::npos) {
    throw usage_error{"the URL does not start with an engine; write it like sqlite3://app.db"};
  }
  const std::string_view rest = url.substr(end + 3);
  if (scheme == "sqlite3") return std::make_unique<sqlite::engine>(rest, std::move(settings));
  throw usage_error{fmt::format("this build of larder has no engine named '{}'; it has sqlite3://",
                                base::excerpt(scheme, 20))};
}

bool is_scope(const options& user, const dialect& rules, std::string_view table,
              std::string_view column) {
  const std::string wanted = fmt::format("{}.{}", table, column);
  return std::ranges::any_of(user.scopes,
                             [&](const std::string& scope) { return rules.fold(scope) == wanted; });
}

}  // namespace larder::sql
