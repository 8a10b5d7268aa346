#pragma once

#include <string_view>

namespace larder::sql::postgresql {

/// One number for all of the schema that can change an answer, grants and triggers included. It is
/// the same for every role, and leaves out temporary objects.
///
/// A row's `xmin` moves whenever the row does, so a change that is undone still shows. TRUNCATE and
/// REINDEX rewrite `pg_class` and `pg_index`, so those count by their columns.
inline constexpr std::string_view fingerprint_sql = R"(
WITH passing AS MATERIALIZED (
  SELECT oid FROM pg_catalog.pg_namespace WHERE nspname ~ '^pg_(toast_)?temp_'),
lasting AS MATERIALIZED (
  SELECT oid, concat_ws(' ', relname, relnamespace, relowner, relkind, relacl, relrowsecurity,
                        relforcerowsecurity, reloptions) AS facts
  FROM pg_catalog.pg_class
  WHERE oid >= 16384 AND relpersistence <> 't' AND relkind NOT IN ('i', 'I', 't')),
facts(id, fact) AS (
  SELECT oid, facts FROM lasting
  UNION ALL SELECT attrelid, concat('a', attnum, ' ', xmin) FROM pg_catalog.pg_attribute
    WHERE attrelid >= 16384 AND attnum > 0 AND attrelid IN (SELECT oid FROM lasting)
  UNION ALL SELECT indexrelid, indisvalid::text FROM pg_catalog.pg_index
    WHERE indisunique AND indrelid IN (SELECT oid FROM lasting)
  UNION ALL SELECT inhrelid, concat('h', inhparent, ' ', xmin) FROM pg_catalog.pg_inherits
    WHERE inhrelid IN (SELECT oid FROM lasting)
  UNION ALL SELECT oid, xmin::text FROM pg_catalog.pg_rewrite
    WHERE ev_class IN (SELECT oid FROM lasting)
  UNION ALL SELECT oid, xmin::text FROM pg_catalog.pg_trigger
    WHERE tgrelid IN (SELECT oid FROM lasting)
  UNION ALL SELECT oid, xmin::text FROM pg_catalog.pg_policy
    WHERE polrelid IN (SELECT oid FROM lasting)
  UNION ALL SELECT oid, xmin::text FROM pg_catalog.pg_namespace
    WHERE oid NOT IN (SELECT oid FROM passing)
  UNION ALL SELECT oid, xmin::text FROM pg_catalog.pg_proc
    WHERE oid >= 16384 AND pronamespace NOT IN (SELECT oid FROM passing)
  UNION ALL SELECT oid, xmin::text FROM pg_catalog.pg_type
    WHERE oid >= 16384 AND typnamespace NOT IN (SELECT oid FROM passing)
  UNION ALL SELECT oid, xmin::text FROM pg_catalog.pg_constraint WHERE contypid >= 16384
  UNION ALL SELECT oid, xmin::text FROM pg_catalog.pg_enum
  UNION ALL SELECT oid, xmin::text FROM pg_catalog.pg_operator WHERE oid >= 16384
  UNION ALL SELECT oid, xmin::text FROM pg_catalog.pg_cast WHERE oid >= 16384
  UNION ALL SELECT oid, xmin::text FROM pg_catalog.pg_collation WHERE oid >= 16384
  UNION ALL SELECT oid, xmin::text FROM pg_catalog.pg_ts_dict
  UNION ALL SELECT mapcfg, xmin::text FROM pg_catalog.pg_ts_config_map
  UNION ALL SELECT srrelid, 's' FROM pg_catalog.pg_subscription_rel
  UNION ALL SELECT roleid, concat('m', member, ' ', xmin) FROM pg_catalog.pg_auth_members
  UNION ALL SELECT oid, concat_ws(' ', rolname, rolsuper, rolinherit, rolbypassrls)
    FROM pg_catalog.pg_roles)
SELECT sum(hashtextextended(fact COLLATE "C", id::int8)) AS larder_fingerprint FROM facts)";

}  // namespace larder::sql::postgresql
