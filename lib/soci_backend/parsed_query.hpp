#pragma once

#include "core/context.hpp"
#include "soci_backend/flavour.hpp"

#include <array>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace larder::soci_backend {

/// A program's SQL, with its parameters counted as the native backend counts them.
struct parsed_query {
  parsed_query(core::context& database, const flavour& habits, std::string_view source);

  [[nodiscard]] bool is_select() const { return known && known->sql.action == sql::verb::query; }

  /// The source, with its placeholders numbered if larder would count them otherwise.
  std::string text;

  /// Each parameter as it is first written, such as `:id` or `?`. Empty for a number that is
  /// skipped.
  std::vector<std::string> parameters;

  /// Null if the text holds several statements, or none.
  std::shared_ptr<const core::known_statement> known;
  bool is_blank = false;

  /// Of a select's text. It stands for the text in keys, which keeps a hit to fewer cache lines.
  std::array<std::uint64_t, 2> digest{};
};

}  // namespace larder::soci_backend
