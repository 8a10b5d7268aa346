#pragma once

#include <larder/detail/buffer.hpp>

#include "soci_backend/flavour.hpp"
#include "soci_backend/parsed_query.hpp"
#include "soci_backend/variable.hpp"

#include <memory>
#include <string>
#include <vector>

namespace larder::soci_backend {

/// One `use`.
struct argument {
  variable source{};
  int position = 0;  ///< Zero if it goes by name.
  std::string name{};
  const soci::indicator* indicators = nullptr;
};

/// A statement's `use` elements, and which parameter each one is for.
class arguments {
 public:
  explicit arguments(const flavour& habits) : habits_{habits} {}

  /// They must not outlive this.
  std::unique_ptr<soci::details::standard_use_type_backend> make_use();
  std::unique_ptr<soci::details::vector_use_type_backend> make_vector_use();

  /// `query` must last until the next call.
  void bind_to(const parsed_query* query);

  void add(const argument& bound);
  void remove(const argument& bound);

  /// How many times the statement is to run: the length of the vectors, or one.
  [[nodiscard]] std::size_t runs() const {
    return given_.empty() ? 1 : given_.front()->source.length();
  }

  /// Writes each parameter's value for one run. Throws `usage_error` if one has no `use`.
  void put(detail::buffer& out, std::size_t run);

 private:
  void match();

  const flavour& habits_;
  const parsed_query* query_ = nullptr;
  std::vector<const argument*> given_;    // in order of position
  std::vector<const argument*> by_name_;  // for each parameter, if they go by name
  bool matched_ = false;
};

}  // namespace larder::soci_backend
