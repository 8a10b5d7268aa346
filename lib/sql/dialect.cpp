#include "sql/dialect.hpp"

#include "base/text.hpp"

namespace larder::sql {

std::string dialect::fold(std::string_view name, bool quoted) const {
  return quoted && quotes_keep_case ? std::string{name} : base::lower(name);
}

std::string quote(std::string_view name) {
  std::string quoted{'"'};
  for (const char letter : name) quoted.append(letter == '"' ? 2 : 1, letter);
  return quoted += '"';
}

}  // namespace larder::sql
