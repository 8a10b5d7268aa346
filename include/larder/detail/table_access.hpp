#pragma once

#include <larder/database.hpp>
#include <larder/detail/shape.hpp>
#include <larder/export.hpp>
#include <larder/mapping.hpp>

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

namespace larder {
namespace orm {
class table;
}

namespace detail {

/// The part of a repository that is not a template. Keys and rows are values in a buffer; `steps`
/// are conditions, orderings, assignments and cache settings, as in `op`.
class LARDER_API table_access {
 public:
  /// `by_key` decodes the row that `find` gives.
  table_access(const database& db, std::string_view schema, std::string_view name,
               std::span<const field_info> fields, const shape& by_key);

  [[nodiscard]] object find(std::string_view key) const;
  [[nodiscard]] std::vector<object> find_many(std::string_view keys) const;
  [[nodiscard]] object select(const shape& form, std::string_view steps) const;
  [[nodiscard]] object count(const shape& form, std::string_view steps) const;

  /// Nothing if the ids cannot be cached, or a write came between them and the rows.
  [[nodiscard]] std::optional<std::vector<object>> select_by_ids(std::string_view steps) const;

  enum class on_conflict { fail, update };

  /// Gives each row as it was stored to `stored`.
  void insert(std::string_view rows, on_conflict conflict,
              function_ref<void(const row_set&)> stored) const;
  [[nodiscard]] bool update(std::string_view row) const;
  [[nodiscard]] bool remove(std::string_view key) const;
  [[nodiscard]] std::int64_t update_where(std::string_view steps) const;
  [[nodiscard]] std::int64_t remove_where(std::string_view steps) const;

 private:
  std::shared_ptr<orm::table> table_;
};

}  // namespace detail
}  // namespace larder
