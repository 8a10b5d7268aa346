#pragma once

#include <string>
#include <string_view>

namespace larder::sql::postgresql {

/// What to give SOCI for the part of a URL after `postgresql://`, which is libpq's keywords
/// (`host=db dbname=app`) or the rest of a URI (`user@db/app`). Throws `usage_error`, and never
/// quotes the text, since any part of a malformed one may be the password.
std::string connect_string(std::string_view rest);

}  // namespace larder::sql::postgresql
