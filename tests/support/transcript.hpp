#pragma once

#include <larder/rows.hpp>

#include <string>

namespace support {

/// A value as a SQL literal, so that no two values look alike: `7`, `7.0`, `'7'`, `x'37'`, `NULL`.
std::string literal(const larder::value& cell);

/// Rows as literals: `1,'top'; 2,'low'`. Empty if there are none.
std::string transcript(const larder::rows<larder::row>& rows);

}  // namespace support
