#pragma once

#include <cstddef>
#include <cstdio>

namespace soci {
class session;
}

namespace support {

/// Counts a PostgreSQL connection's round trips from libpq's own trace. It must outlive it.
class postgres_trace {
 public:
  postgres_trace() : file_{open_memstream(&text_, &size_)} {}
  postgres_trace(const postgres_trace&) = delete;
  postgres_trace& operator=(const postgres_trace&) = delete;
  ~postgres_trace();

  /// From `on_connect`.
  void follow(soci::session& connection) const;

  /// How often the client has sent and then waited, since the last call.
  std::size_t round_trips();

 private:
  char* text_ = nullptr;
  std::size_t size_ = 0;
  std::FILE* file_;
};

}  // namespace support
