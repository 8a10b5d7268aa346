#pragma once

#include <larder/rows.hpp>

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace larder {

/// Where an answer came from.
enum class origin { hit, miss, bypass, write };

/// All that a statement gave, for programs that run SQL they do not know.
struct answer {
  larder::rows<row> rows;
  origin cache = origin::write;
  std::string reason{};      ///< Why, for a bypass.
  std::int64_t changed = 0;  ///< Rows changed, for a write.
};

/// What the cache would do with a statement. Namespaces are written `posts:Objects`.
struct explanation {
  bool writes = false;
  bool cached = false;
  std::string reason{};                   ///< Why a read is not cached.
  std::string lives_in{};                 ///< The namespace whose generation is in the key.
  std::vector<std::string> depends_on{};  ///< All whose bump drops the entry.
  std::vector<std::string> bumps{};       ///< What a write may bump.
};

struct script {
  /// Without the semicolons, space and comments around them.
  std::vector<std::string_view> statements{};

  /// The last statement has its semicolon, and no quote or comment is open.
  bool complete = true;
};

struct server_status {
  std::string address;
  bool up = false;
  std::string token{};  ///< The random name by which all processes know the server.
};

/// A generation is absent until a read seeds it, and always without memcached.
struct table_status {
  std::string name;
  std::optional<std::uint64_t> object{};
  std::optional<std::uint64_t> objects{};
  std::string uncached{};  ///< Why no read of the table is cached, if so.
};

struct cache_status {
  std::string engine;
  std::vector<server_status> servers{};
  std::vector<table_status> tables{};
  /// The state of the ledger or the journal, as labelled lines.
  std::vector<std::pair<std::string, std::string>> consistency{};
};

}  // namespace larder
