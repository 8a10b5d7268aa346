#include "sql/postgresql/relations.hpp"

#include "sql/engine.hpp"
#include "sql/postgresql/pipeline.hpp"
#include "sql/postgresql/types.hpp"
#include "sql/postgresql/wording.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace larder::sql::postgresql {
namespace {

constexpr std::string_view chosen_relations = R"(
WITH chosen AS (
  SELECT * FROM pg_catalog.pg_class WHERE relkind IN ('r', 'p', 'v', 'm', 'f', 'S')
  AND (oid = $1::oid OR ($1::oid = 0 AND oid >= 16384 AND relpersistence <> 't'))) )";

constexpr std::string_view relations_sql = R"(
SELECT c.oid AS larder_relation, relkind, nspname, relname,
  (SELECT count(*) FROM pg_catalog.pg_trigger JOIN pg_catalog.pg_proc p ON p.oid = tgfoid
   WHERE tgrelid = c.oid AND tgenabled = 'A' AND (tgname, proname, tgtype) IN
     (('larder_statement', 'larder_note_statement', 60), ('larder_row', 'larder_note_row', 29))),
  EXISTS (SELECT FROM pg_catalog.pg_subscription_rel WHERE srrelid = c.oid)
FROM chosen c JOIN pg_catalog.pg_namespace n ON n.oid = relnamespace)";

constexpr std::string_view columns_sql = R"(
SELECT attrelid AS larder_relation, attname, typname, atttypid, typtype = 'e',
  coalesce(collisdeterministic, true)
FROM pg_catalog.pg_attribute JOIN pg_catalog.pg_type t ON t.oid = atttypid
LEFT JOIN pg_catalog.pg_collation l ON l.oid = attcollation
WHERE attrelid IN (SELECT oid FROM chosen) AND attnum > 0 AND NOT attisdropped
ORDER BY attrelid, attnum)";

constexpr std::string_view keys_sql = R"(
SELECT indrelid AS larder_relation, place, attname, indisprimary
FROM pg_catalog.pg_index, unnest(indkey::int2[]) WITH ORDINALITY AS part(number, place),
  pg_catalog.pg_attribute
WHERE indrelid IN (SELECT oid FROM chosen) AND indisunique AND indisvalid AND indpred IS NULL
  AND indexprs IS NULL AND place <= indnkeyatts AND attrelid = indrelid AND attnum = number
ORDER BY indexrelid, place)";

constexpr std::string_view parents_sql = R"(
SELECT inhrelid AS larder_relation, inhparent FROM pg_catalog.pg_inherits
WHERE inhrelid IN (SELECT oid FROM chosen))";

/// From a row of `relations_sql`.
std::string why_uncached(const result& found, int row, const std::string& name) {
  const char kind = found.text(row, 1).front();
  if (kind == 'v') return {};
  if (kind == 'm') return fmt::format("{} is a materialised view", name);
  if (kind == 'f') return fmt::format("{} is a foreign table", name);
  if (kind == 'S') return fmt::format("{} is a sequence", name);
  if (found.truth(row, 5)) return fmt::format("{} is written by a subscription", name);
  if (found.number(row, 4) == (kind == 'r' ? 2 : 1)) return {};
  return fmt::format("{} lacks larder's triggers; run larder install as its owner", name);
}

/// From a row of `columns_sql`.
matching matching_of(const result& found, int row) {
  const Oid type = found.number(row, 3);
  if (types::is_integer(type)) return matching::integer;
  if (type == types::uuid) return matching::uuid;
  const bool is_exact_text = (type == types::text || type == types::varchar) && found.truth(row, 5);
  return is_exact_text || found.truth(row, 4) ? matching::bytewise : matching::inexact;
}

/// Calls `add(relation, row)` for each row whose first column names one of `all`.
template <class Add>
void add_rows(const result& found, relation_map& all, Add add) {
  for (int row = 0; row < found.rows(); ++row) {
    if (const auto owner = all.find(found.number(row)); owner != all.end()) add(owner->second, row);
  }
}

void mark_unique_columns(table_info& table) {
  for (const std::vector<std::size_t>& key : table.unique_keys) {
    if (key.size() == 1 && key != table.primary_key) table.columns[key.front()].is_unique = true;
  }
}

/// Groups the relations that are joined by inheritance, each group in order of OID.
std::vector<std::vector<relation*>> families_of(relation_map& all) {
  std::map<Oid, Oid> towards_head;
  const auto head_of = [&](Oid member) {
    while (towards_head.contains(member)) member = towards_head[member];
    return member;
  };
  for (const auto& [id, each] : all) {
    for (const Oid parent : each.parents) {
      if (head_of(id) != head_of(parent)) towards_head.emplace(head_of(id), head_of(parent));
    }
  }
  std::map<Oid, std::vector<relation*>> by_head;
  for (auto& [id, each] : all) by_head[head_of(id)].push_back(&each);
  std::vector<std::vector<relation*>> families;
  families.reserve(by_head.size());
  for (auto& [head, members] : by_head) families.push_back(std::move(members));
  return families;
}

void unite(const std::vector<relation*>& members) {
  const auto is_root = [](const relation* each) { return each->parents.empty(); };
  const auto found = std::ranges::find_if(members, is_root);
  const relation& root = found != members.end() ? **found : *members.front();
  auto family = std::make_shared<table_info>(root.own);
  // Partitions have their root's columns. Other heirs may have more, or a second parent's.
  if (members.size() > 1 && root.kind != 'p') {
    for (table_column& column : family->columns) column.compared = matching::inexact;
  }
  std::string bypass;
  for (const relation* each : members) {
    if (bypass.empty()) bypass = each->bypass;
  }
  for (relation* each : members) {
    each->family = family;
    each->bypass = bypass;
  }
}

}  // namespace

relation_map read_relations(line& from, const options& user, Oid only) {
  pipeline commands{from};
  const auto select = [&](std::string_view sql) -> std::size_t {
    return commands.once(fmt::format("{}{}", chosen_relations, sql), {std::to_string(only)});
  };
  const std::array answers{select(relations_sql), select(columns_sql), select(keys_sql),
                           select(parents_sql)};
  commands.run();

  relation_map all;
  const result& found = commands[answers[0]];
  for (int row = 0; row < found.rows(); ++row) {
    relation& each = all[found.number(row)];
    each.kind = found.text(row, 1).front();
    each.own.id = found.number(row);
    each.own.is_view = each.kind != 'r' && each.kind != 'p';
    if (found.text(row, 2) != "public") each.own.name = fmt::format("{}.", found.text(row, 2));
    each.own.schema_length = each.own.name.size();
    each.own.name += found.text(row, 3);
    each.bypass = why_uncached(found, row, each.own.name);
  }
  const result& columns = commands[answers[1]];
  add_rows(columns, all, [&](relation& owner, int row) {
    const std::string_view name = columns.text(row, 1);
    owner.own.columns.push_back(
        {std::string{name}, std::string{columns.text(row, 2)}, matching_of(columns, row),
         is_scope(user, postgresql_rules, owner.own.name, name) ||
             is_scope(user, postgresql_rules, owner.own.bare_name(), name)});
  });
  const result& keys = commands[answers[2]];
  add_rows(keys, all, [&](relation& owner, int row) {
    const std::size_t column = owner.own.find_column(keys.text(row, 2)).value();
    if (keys.number(row, 1) == 1) owner.own.unique_keys.emplace_back();
    owner.own.unique_keys.back().push_back(column);
    if (keys.truth(row, 3)) owner.own.primary_key.push_back(column);
  });
  const result& parents = commands[answers[3]];
  add_rows(parents, all,
           [&](relation& child, int row) { child.parents.push_back(parents.number(row, 1)); });

  for (auto& [id, each] : all) mark_unique_columns(each.own);
  for (const std::vector<relation*>& members : families_of(all)) unite(members);
  return all;
}

}  // namespace larder::sql::postgresql
