#pragma once

#include <larder/detail/buffer.hpp>

#include "soci_backend/cells.hpp"
#include "soci_backend/link.hpp"

#include <memory>

namespace larder::soci_backend {

/// What is behind a `soci::blob` or a `soci::rowid`.
class handle_value {
 public:
  virtual ~handle_value() = default;

  /// Null unless `type` is one of those two. Throws `usage_error` if another backend made it.
  static handle_value* behind(void* variable, exchange_type type);

  virtual void take(const value& cell, const cell_reader& reader) = 0;
  virtual void put(detail::buffer& out) const = 0;
};

std::unique_ptr<soci::details::blob_backend> make_blob(std::shared_ptr<link> source);
std::unique_ptr<soci::details::rowid_backend> make_rowid();

}  // namespace larder::soci_backend
