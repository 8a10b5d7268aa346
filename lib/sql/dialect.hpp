#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace larder::sql {

/// What differs between engines in the text of SQL.
struct dialect {
  /// `[name]` and `` `name` `` are names, and `?`, `?1`, `@name` and `$name` are placeholders.
  bool sqlite_tokens = false;

  /// `$tag$...$tag$`, `E'\''`, nested comments, `::`, array slices and the `?` operators.
  bool postgresql_tokens = false;

  /// A quoted name keeps its case.
  bool quotes_keep_case = false;

  /// Starts a transaction that will write.
  std::string_view begin = "BEGIN";

  /// Stands before OFFSET when there is no limit.
  std::string_view no_limit = "LIMIT ALL";

  /// Stands before VALUES in an insert that gives a value for a key which the database generates.
  std::string_view overriding{};

  /// The name as the engine's catalog is searched for it.
  [[nodiscard]] std::string fold(std::string_view name, bool quoted = true) const;
};

/// `name` in double quotes, whatever it holds.
std::string quote(std::string_view name);

}  // namespace larder::sql
