#pragma once

#include <larder/export.hpp>

#include <string>
#include <string_view>

namespace larder {

/// Prepares a PostgreSQL database: adds the schema `larder`, and a trigger to each table that the
/// URL's role owns, so that other programs' writes are seen. Run it again after adding tables. It
/// is one transaction, and changes nothing that is in place already. SQLite needs nothing done.
LARDER_API void install(std::string_view url);

/// Removes all that `install` added. Does nothing where larder is not installed.
LARDER_API void uninstall(std::string_view url);

/// The SQL that `install` runs on PostgreSQL, for a migration tool.
LARDER_API std::string install_script();

/// The SQL that `uninstall` runs on PostgreSQL.
LARDER_API std::string uninstall_script();

}  // namespace larder
