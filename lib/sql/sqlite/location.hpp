#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <string_view>

namespace larder::sql::sqlite {

/// What follows `sqlite3://`: a path or `file:` URI, or SOCI's `db=... key=value` pairs.
struct location {
  /// Throws `usage_error` where SOCI would ignore a key or open another file than was meant.
  explicit location(std::string_view text);

  /// Names the file by its absolute path, so that it is found wherever the process moves to.
  void anchor(std::string_view absolute);

  /// For SOCI, opening through the VFS named `through`.
  [[nodiscard]] std::string connect_string(std::string_view through) const;

  std::string path;
  std::string vfs;
  std::string settings;  ///< Pragmas to run on each connection.
  std::optional<std::chrono::milliseconds> timeout;
  bool read_only = false;
  bool shared_cache = false;

 private:
  void set(std::string_view key, std::string_view text);
};

}  // namespace larder::sql::sqlite
