#pragma once

// Values to and from the server's text forms. Booleans, integers, floats and bytea have kinds of
// their own; every other type stays the server's text, which loses nothing.

#include <larder/detail/buffer.hpp>

#include "sql/postgresql/catalog.hpp"
#include "sql/postgresql/pipeline.hpp"
#include "sql/postgresql/result.hpp"

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace larder::sql::postgresql {

std::vector<value> values_of(std::string_view arguments);

/// Throws `conversion_error` for text with a NUL, which libpq would cut short.
parameter as_parameter(const value& argument, Oid type);

/// The type that `argument` would have as a constant.
Oid natural_type(const value& argument);

/// Whether a parameter that the server took for `type` would refuse or change `argument`.
bool needs_own_type(const value& argument, Oid type);

void read_rows(const result& answer, const catalog& names, detail::row_set& rows);

/// The fields of a row as the server prints it: `(1,,"a ""b""")`. Nothing stands for NULL.
std::vector<std::optional<std::string>> fields_of_record(std::string_view record);

}  // namespace larder::sql::postgresql
