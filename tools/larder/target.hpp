#pragma once

#include <larder/database.hpp>
#include <larder/options.hpp>

#include <string>

namespace tool {

/// What all commands are told: the database, its cache, and the form of the output.
struct target {
  std::string url;
  larder::options settings;
  bool json = false;

  [[nodiscard]] larder::database open() const { return larder::database{url, settings}; }

  /// Refuses a SQLite file that is missing, where `open` would create it.
  [[nodiscard]] larder::database open_existing() const;
};

}  // namespace tool
