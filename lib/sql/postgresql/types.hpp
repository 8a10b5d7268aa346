#pragma once

#include <libpq-fe.h>

namespace larder::sql::postgresql {

/// Objects below this OID came with the server.
inline constexpr Oid first_user_oid = 16384;

/// The OIDs of built-in types, which never change.
namespace types {

inline constexpr Oid inferred = 0;
inline constexpr Oid boolean = 16;
inline constexpr Oid bytea = 17;
inline constexpr Oid int8 = 20;
inline constexpr Oid int2 = 21;
inline constexpr Oid int4 = 23;
inline constexpr Oid text = 25;
inline constexpr Oid oid = 26;
inline constexpr Oid float4 = 700;
inline constexpr Oid float8 = 701;
inline constexpr Oid bpchar = 1042;
inline constexpr Oid varchar = 1043;
inline constexpr Oid timestamptz = 1184;
inline constexpr Oid regclass = 2205;
inline constexpr Oid uuid = 2950;

constexpr bool is_integer(Oid type) {
  return type == int2 || type == int4 || type == int8;
}

constexpr bool is_text(Oid type) {
  return type == text || type == varchar || type == bpchar;
}

}  // namespace types
}  // namespace larder::sql::postgresql
