#include "sql/sqlite/catalog.hpp"

#include "base/text.hpp"
#include "sql/engine.hpp"

#include <algorithm>

namespace larder::sql::sqlite {
namespace {

/// By SQLite's rules for the affinity of a declared type.
matching matching_of(std::string_view type) {
  const auto has = [&](std::initializer_list<std::string_view> parts) {
    return std::ranges::any_of(parts, [&](auto part) { return base::mentions(type, part); });
  };
  if (has({"int"})) return matching::numeric;
  if (type.empty() || has({"char", "clob", "text", "blob"})) return matching::bytewise;
  return has({"real", "floa", "doub"}) ? matching::inexact : matching::numeric;
}

}  // namespace

prepared& catalog::statement(const char* sql) {
  return statements_.try_emplace(sql, connection_, sql).first->second;
}

catalog::snapshot::snapshot(catalog& owner)
    : reading_{owner.statement("SELECT (SELECT 1 FROM main.sqlite_master)")} {
  try {
    reading_.step();
    // Not the file's schema version, which recurs after a rollback or a restore. SQLite compiles a
    // statement again whenever its own idea of the schema has changed.
    const int version = reading_.recompilations();
    if (version != owner.version_) owner.forget();
    owner.version_ = version;
  } catch (...) {
    reading_.reset();
    throw;
  }
}

void catalog::check_version() {
  const snapshot brief{*this};
}

void catalog::forget() {
  tables_.clear();
  root_pages_.clear();
}

std::shared_ptr<const table> catalog::find(std::string_view name) {
  const std::string folded = sqlite_rules.fold(name);
  if (const auto known = tables_.find(folded); known != tables_.end()) return known->second;
  auto loaded = load(name);
  if (loaded) tables_.emplace(folded, loaded);
  return loaded;
}

std::shared_ptr<const table> catalog::at_root_page(std::int64_t page) {
  if (root_pages_.empty()) {
    decltype(root_pages_) pages;
    statement("SELECT rootpage, tbl_name FROM main.sqlite_master WHERE rootpage > 0")
        .for_each_row({}, [&](const prepared& row) { pages.emplace(row.integer(0), row.text(1)); });
    root_pages_ = std::move(pages);
  }
  const auto found = root_pages_.find(page);
  return found != root_pages_.end() ? find(found->second) : nullptr;
}

std::vector<std::string> catalog::table_names() {
  std::vector<std::string> names;
  statement(R"(SELECT name FROM main.sqlite_master
               WHERE type = 'table' AND substr(name, 1, 7) <> 'sqlite_' ORDER BY name)")
      .for_each_row({}, [&](const prepared& row) { names.emplace_back(row.text(0)); });
  return names;
}

std::shared_ptr<const table> catalog::load(std::string_view name) {
  std::shared_ptr<table> found;
  statement(R"(SELECT name, type = 'view' OR rootpage = 0 FROM main.sqlite_master
               WHERE type IN ('table', 'view') AND name = ?1 COLLATE NOCASE)")
      .for_each_row({name}, [&](const prepared& row) {
        found = std::make_shared<table>();
        found->name = row.text(0);
        found->is_view = row.integer(1) != 0;
      });
  if (!found) return nullptr;
  load_columns(*found);
  load_keys(*found);
  return found;
}

void catalog::load_columns(table& into) {
  std::map<std::int64_t, std::size_t> key_order;
  bool has_generated_columns = false;
  statement(R"(SELECT name, type, coalesce(upper(dflt_value), 'NULL') <> 'NULL', pk, hidden
               FROM pragma_table_xinfo(?1, 'main'))")
      .for_each_row({into.name}, [&](const prepared& row) {
        const std::string name{row.text(0)};
        const char* collation = nullptr;
        sqlite3_table_column_metadata(connection_.native(), "main", into.name.c_str(), name.c_str(),
                                      nullptr, &collation, nullptr, nullptr, nullptr);
        const bool binary = collation != nullptr && base::same_word(collation, "binary");
        if (row.integer(3) > 0) key_order[row.integer(3)] = into.columns.size();
        has_generated_columns = has_generated_columns || row.integer(4) != 0;
        into.has_default.push_back(row.integer(2) != 0);
        table_column& column = into.columns.emplace_back();
        column.name = sqlite_rules.fold(name);
        column.declared_type = row.text(1);
        column.compared = binary ? matching_of(column.declared_type) : matching::inexact;
        column.is_scope = is_scope(user_, sqlite_rules, sqlite_rules.fold(into.name), column.name);
      });
  for (const auto& [order, column] : key_order) into.primary_key.push_back(column);

  // A table with no rowid has a primary key index that does not end in one; a table whose key is
  // the rowid has no such index at all.
  bool has_key_index = false;
  statement(R"(SELECT (SELECT min(cid) = -1 FROM pragma_index_xinfo(i.name, 'main'))
               FROM pragma_index_list(?1, 'main') i WHERE origin = 'pk')")
      .for_each_row({into.name}, [&](const prepared& row) {
        has_key_index = true;
        into.has_rowid = row.integer(0) != 0;
      });
  into.key_is_rowid = !into.is_view && into.primary_key.size() == 1 && !has_key_index;

  // The pre-update hook misnumbers columns beside generated ones, and text that SQLite converts to
  // UTF-16 can change on the way. The rowid is safe from both.
  const bool is_utf8 = statement("SELECT length(CAST('a' AS BLOB)) = 1").scalar() != 0;
  if (has_generated_columns || !is_utf8) {
    for (table_column& column : into.columns) column.compared = matching::inexact;
  }
  if (into.key_is_rowid) into.columns[into.primary_key.front()].compared = matching::numeric;
}

void catalog::load_keys(table& into) {
  std::map<std::string, std::vector<std::int64_t>, std::less<>> indexes;
  statement(R"(SELECT i.name, c.cid FROM pragma_index_list(?1, 'main') i,
               pragma_index_info(i.name, 'main') c
               WHERE i."unique" AND NOT i.partial AND i.origin <> 'pk')")
      .for_each_row({into.name}, [&](const prepared& row) {
        indexes[std::string{row.text(0)}].push_back(row.integer(1));
      });
  if (!into.primary_key.empty()) into.unique_keys.push_back(into.primary_key);
  for (const auto& [name, columns] : indexes) {
    const bool on_expression = std::ranges::min(columns) < 0;
    if (on_expression) continue;
    const auto& key = into.unique_keys.emplace_back(columns.begin(), columns.end());
    if (key.size() == 1 && key != into.primary_key) into.columns[key.front()].is_unique = true;
  }
}

}  // namespace larder::sql::sqlite
