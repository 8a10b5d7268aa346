#pragma once

#include <larder/options.hpp>

#include "sql/dialect.hpp"
#include "sql/sqlite/handle.hpp"
#include "sql/table_info.hpp"

#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

namespace larder::sql::sqlite {

inline constexpr dialect sqlite_rules{
    .sqlite_tokens = true, .begin = "BEGIN IMMEDIATE", .no_limit = "LIMIT -1"};

struct table : table_info {
  bool has_rowid = true;
  bool key_is_rowid = false;

  /// By column, whether it has a default other than NULL.
  std::vector<bool> has_default;
};

/// What one connection has learnt of the main database's schema.
class catalog {
 public:
  catalog(handle& connection, const options& user) : connection_{connection}, user_{user} {}

  /// Keeps the schema from changing while it lives, and makes SQLite load the current one, which
  /// preparing a statement does not.
  class [[nodiscard]] snapshot {
   public:
    explicit snapshot(catalog& owner);
    snapshot(const snapshot&) = delete;
    snapshot& operator=(const snapshot&) = delete;
    ~snapshot() { reading_.reset(); }

   private:
    prepared& reading_;
  };

  /// Forgets everything if the schema has changed. The rest need a snapshot, or this under
  /// a write lock.
  void check_version();

  /// Null if there is none.
  std::shared_ptr<const table> find(std::string_view name);

  /// The table that a b-tree belongs to, or null.
  std::shared_ptr<const table> at_root_page(std::int64_t page);

  std::vector<std::string> table_names();

 private:
  prepared& statement(const char* sql);
  void forget();
  std::shared_ptr<const table> load(std::string_view name);
  void load_columns(table& into);
  void load_keys(table& into);

  handle& connection_;
  const options& user_;
  std::map<const char*, prepared> statements_;
  int version_ = 0;
  std::map<std::string, std::shared_ptr<const table>, std::less<>> tables_;
  std::unordered_map<std::int64_t, std::string> root_pages_;
};

}  // namespace larder::sql::sqlite
