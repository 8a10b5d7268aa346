#pragma once

// Every part of SOCI's backend interface that 4.1 changes: the lists of types, and the signatures
// of `size` and of a blob's methods. The rest of this folder names them only through this file.

#include <larder/errors.hpp>

#include <soci/soci-backend.h>
#include <soci/type-wrappers.h>
#include <soci/version.h>

#include <cstddef>
#include <ctime>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>

static_assert(SOCI_VERSION >= 400003 && SOCI_VERSION < 400100, "larder needs SOCI 4.0.3 to 4.0.x");

namespace larder::soci_backend {

using soci::details::exchange_type;

/// The type of a column of `soci::row`, or of one that a DDL helper makes.
using column_type = soci::data_type;

namespace column {
inline constexpr column_type text = soci::dt_string;
inline constexpr column_type date = soci::dt_date;
inline constexpr column_type real = soci::dt_double;
inline constexpr column_type int32 = soci::dt_integer;
inline constexpr column_type int64 = soci::dt_long_long;
inline constexpr column_type uint64 = soci::dt_unsigned_long_long;
inline constexpr column_type blob = soci::dt_blob;
inline constexpr column_type xml = soci::dt_xml;
}  // namespace column

/// Returns `act(std::type_identity<T>{})` for the `T` that `type` stands for. Blobs and row ids are
/// not plain values, so they are the caller's to handle first.
template <class Act>
decltype(auto) with_plain_type(exchange_type type, Act act) {
  using std::type_identity;
  switch (type) {
    case soci::details::x_char:
      return act(type_identity<char>{});
    case soci::details::x_stdstring:
      return act(type_identity<std::string>{});
    case soci::details::x_short:
      return act(type_identity<short>{});
    case soci::details::x_integer:
      return act(type_identity<int>{});
    case soci::details::x_long_long:
      return act(type_identity<long long>{});
    case soci::details::x_unsigned_long_long:
      return act(type_identity<unsigned long long>{});
    case soci::details::x_double:
      return act(type_identity<double>{});
    case soci::details::x_stdtm:
      return act(type_identity<std::tm>{});
    case soci::details::x_xmltype:
      return act(type_identity<soci::xml_type>{});
    case soci::details::x_longstring:
      return act(type_identity<soci::long_string>{});
    default:
      throw usage_error{"into and use take no nested statement, and no vector of blobs or row ids"};
  }
}

/// One of SOCI's two vector interfaces, with its `size` given by `length`.
template <class Interface>
class sized : public Interface {
 public:
  std::size_t size() final { return length(); }
  [[nodiscard]] virtual std::size_t length() const = 0;
};

/// SOCI's blob interface, reduced to one way to read and one to write.
class blob_interface : public soci::details::blob_backend {
 public:
  virtual std::size_t read_at(std::size_t offset, std::span<char> into) = 0;
  virtual std::size_t write_at(std::size_t offset, std::string_view bytes) = 0;

  std::size_t read(std::size_t offset, char* into, std::size_t size) final {
    return read_at(offset, {into, size});
  }
  std::size_t read_from_start(char* into, std::size_t size, std::size_t offset) final {
    return read_at(offset, {into, size});
  }
  std::size_t write(std::size_t offset, const char* bytes, std::size_t size) final {
    return write_at(offset, {bytes, size});
  }
  std::size_t write_from_start(const char* bytes, std::size_t size, std::size_t offset) final {
    return write_at(offset, {bytes, size});
  }
  std::size_t append(const char* bytes, std::size_t size) final {
    return write_at(get_len(), {bytes, size});
  }
};

}  // namespace larder::soci_backend
