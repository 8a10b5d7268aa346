#include "soci_backend/blobs.hpp"

#include <soci/blob.h>
#include <soci/rowid.h>

#include <algorithm>
#include <climits>

namespace larder::soci_backend {
namespace {

class row_number final : public soci::details::rowid_backend, public handle_value {
 public:
  void take(const value& cell, const cell_reader& reader) override { reader.read(cell, number_); }
  void put(detail::buffer& out) const override { out.put_integer(number_); }

 private:
  long long number_ = 0;
};

/// A copy of a cell's bytes. Changes reach the database when it is bound with `use`.
class bytes_blob final : public blob_interface, public handle_value {
 public:
  void take(const value& cell, const cell_reader& reader) override { reader.read(cell, bytes_); }
  void put(detail::buffer& out) const override { out.put(value::of_blob(bytes_)); }

  std::size_t get_len() override { return bytes_.size(); }
  void trim(std::size_t length) override { bytes_.resize(length); }

  std::size_t read_at(std::size_t offset, std::span<char> into) override {
    return bytes_.copy(into.data(), into.size(), std::min(offset, bytes_.size()));
  }

  /// Returns the new length, as SOCI's SQLite backend does.
  std::size_t write_at(std::size_t offset, std::string_view bytes) override {
    if (offset > bytes_.size()) bytes_.resize(offset);
    return bytes_.replace(offset, bytes.size(), bytes).size();
  }

 private:
  std::string bytes_;
};

/// A PostgreSQL large object. Each call goes to the server, so its contents are never cached.
class large_object final : public blob_interface, public handle_value {
 public:
  explicit large_object(std::shared_ptr<link> source) : link_{std::move(source)} {}

  void take(const value& cell, const cell_reader& reader) override {
    reader.read(cell, id_);
    get_len();  // Throws if there is no such object.
  }
  void put(detail::buffer& out) const override { out.put_integer(id_); }

  // 262144 opens it for reading, and 131072 for writing.
  std::size_t get_len() override {
    const auto rows = call("SELECT lo_lseek64(d, 0, 2), lo_close(d) FROM lo_open($1, 262144) d");
    return static_cast<std::size_t>(first_cell(rows).integer());
  }

  void trim(std::size_t length) override {
    call("SELECT lo_truncate64(d, $2), lo_close(d) FROM lo_open($1, 131072) d", {number(length)});
  }

  std::size_t read_at(std::size_t offset, std::span<char> into) override {
    const std::size_t most = std::min<std::size_t>(into.size(), INT_MAX);
    const auto rows = call("SELECT lo_get($1, $2, $3)", {number(offset), number(most)});
    return first_cell(rows).bytes().copy(into.data(), into.size());
  }

  std::size_t write_at(std::size_t offset, std::string_view bytes) override {
    call("SELECT lo_put($1, $2, $3)", {number(offset), value::of_blob(bytes)});
    return bytes.size();
  }

 private:
  static value number(std::size_t size) {
    return value::of_integer(static_cast<std::int64_t>(size));
  }

  detail::row_set call(std::string_view sql, std::initializer_list<value> further = {}) {
    if (id_ == 0) throw usage_error{"the blob has no large object yet; select an oid into it"};
    detail::buffer arguments;
    put(arguments);
    for (const value& each : further) arguments.put(each);
    return link_->run(sql, arguments.view());
  }

  std::shared_ptr<link> link_;
  long long id_ = 0;
};

}  // namespace

handle_value* handle_value::behind(void* variable, exchange_type type) {
  handle_value* found = nullptr;
  if (type == soci::details::x_blob) {
    found = dynamic_cast<handle_value*>(static_cast<soci::blob*>(variable)->get_backend());
  } else if (type == soci::details::x_rowid) {
    found = dynamic_cast<handle_value*>(static_cast<soci::rowid*>(variable)->get_backend());
  } else {
    return nullptr;
  }
  if (found == nullptr) throw usage_error{"the blob or rowid was made on another backend"};
  return found;
}

std::unique_ptr<soci::details::blob_backend> make_blob(std::shared_ptr<link> source) {
  if (source->habits().has_large_objects) return std::make_unique<large_object>(std::move(source));
  return std::make_unique<bytes_blob>();
}

std::unique_ptr<soci::details::rowid_backend> make_rowid() {
  return std::make_unique<row_number>();
}

}  // namespace larder::soci_backend
