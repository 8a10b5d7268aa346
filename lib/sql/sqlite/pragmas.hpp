#pragma once

#include "sql/connection.hpp"
#include "sql/sqlite/handle.hpp"
#include "sql/statement.hpp"

#include <string>

namespace larder::sql::sqlite {

/// The name of the pragma that `sql` gives a value to, in lower case; empty for any other
/// statement.
std::string pragma_set_by(const statement& sql);

/// Whether the pragma is a setting of one connection, not of the file.
bool is_connection_setting(std::string_view pragma);

/// Whether SQLite refuses the pragma, or later statements, while other connections are open.
bool needs_file_alone(std::string_view pragma);

bool locks_exclusively(handle& connection);

/// A hash of all that can make one connection answer differently from another.
std::uint64_t state_digest(handle& connection);

}  // namespace larder::sql::sqlite
