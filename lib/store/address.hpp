#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace larder::store {

struct address {
  std::string text;        ///< As the user wrote it.
  std::string host;        ///< Or the socket's path.
  std::uint16_t port = 0;  ///< Zero for a Unix socket.
};

/// Throws `usage_error`. libmemcached's own parser wraps large ports and reads files.
address parse_address(std::string_view text);

}  // namespace larder::store
