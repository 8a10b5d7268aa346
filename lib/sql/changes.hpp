#pragma once

#include "sql/table_info.hpp"

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string_view>
#include <vector>

namespace larder::sql {

/// A primary key, or a value of a watched column, that a written row had or has.
struct touched {
  static constexpr std::size_t primary_key = static_cast<std::size_t>(-1);

  std::size_t column;
  std::uint64_t hash;  ///< By `hash_stored`.

  friend bool operator==(const touched&, const touched&) = default;
};

struct table_changes {
  std::shared_ptr<const table_info> table;
  bool mass = false;
  std::vector<touched> values{};  ///< Of its single-row writes. Empty if `mass`.

  // For telling a statement's first row from its others.
  std::uint64_t last_statement = 0;
  std::uint64_t last_row = 0;
};

/// What a transaction has written so far. Its size is bounded: past `most_values`, a table's
/// single-row writes become one mass write.
class changes {
 public:
  static constexpr std::size_t most_values = 1024;

  /// If `mass`, whatever the statement writes is a mass write, even one row.
  void begin_statement(bool mass) {
    ++statement_;
    statement_is_mass_ = mass;
  }

  /// Notes that the statement wrote a row, which `row_id` tells from the table's other rows.
  /// Returns where to add the row's values, or null if they are not needed.
  std::vector<touched>* add_row(const std::shared_ptr<const table_info>& table,
                                std::uint64_t row_id);
  void add_mass(const std::shared_ptr<const table_info>& table);

  /// For a change to the schema, or one that cannot be traced. `why` must be a literal.
  void add_everything(std::string_view why) { everything_ = why; }

  /// Why everything may have changed; empty if only `tables()` did.
  [[nodiscard]] std::string_view everything() const { return everything_; }
  [[nodiscard]] std::span<const table_changes> tables() const { return tables_; }

  void clear() {
    tables_.clear();
    everything_ = {};
  }

 private:
  table_changes& entry_for(const std::shared_ptr<const table_info>& table);

  std::vector<table_changes> tables_;
  std::string_view everything_;
  std::uint64_t statement_ = 1;
  bool statement_is_mass_ = false;
};

}  // namespace larder::sql
