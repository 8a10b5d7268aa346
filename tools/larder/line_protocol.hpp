#pragma once

#include <larder/larder.hpp>

#include <istream>
#include <ostream>

namespace tool {

/// `larder sql --jsonl`: one request a line in, one answer a line out.
void serve_lines(const larder::session& connection, std::istream& in, std::ostream& out);

}  // namespace tool
