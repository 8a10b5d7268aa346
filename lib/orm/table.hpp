#pragma once

#include <larder/detail/shape.hpp>

#include "core/caller.hpp"
#include "core/context.hpp"
#include "orm/schema.hpp"

#include <atomic>
#include <memory>
#include <string>
#include <vector>

namespace larder::orm {

/// One repository: its mapping, and the SQL that does not depend on the call.
class table {
 public:
  table(std::shared_ptr<core::context> database, std::string_view schema_name,
        std::string_view name, std::span<const detail::field_info> fields,
        const detail::shape& row_shape);

  [[nodiscard]] detail::route route() const { return {database_.get()}; }

  /// Throws `mapping_error` unless the mapping matches the table. Asks until it has once.
  void check(core::caller& from) const;

  /// After `check`. Throws the database's error for a view that cannot be inserted into.
  void check_takes_inserts(core::caller& from) const;

 private:
  std::shared_ptr<core::context> database_;
  mutable std::atomic<bool> checked_{false};
  mutable std::atomic<bool> is_view_{false};

 public:
  const schema names;
  const detail::shape& by_key;
  const std::string all_columns;
  const std::string find_sql;
  const std::string remove_sql;

  /// The fields that `update_sql` binds, in order.
  const std::vector<std::size_t> update_fields;
  const std::string update_sql;

  /// Generated keys are written only where the row gives them.
  struct insertion {
    std::vector<std::size_t> fields;
    std::string bare_sql;  ///< With no RETURNING.
    std::string insert_sql;
    std::string upsert_sql;
  };
  const insertion with_keys;
  const insertion without_generated_keys;
};

}  // namespace larder::orm
