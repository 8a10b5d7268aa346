#pragma once

#include <larder/detail/buffer.hpp>
#include <larder/detail/shape.hpp>

#include "core/reads.hpp"
#include "soci_backend/flat_rows.hpp"
#include "soci_backend/link.hpp"

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string_view>
#include <vector>

namespace larder::soci_backend {

/// What one run of a statement gave, handed out in batches. The rows are an entry of the cache, or
/// the database's own, which may still be streaming.
class result {
 public:
  struct heading {
    std::string_view name;
    std::string_view declared;
  };

  explicit result(link& source) : link_{source} {}
  result(const result&) = delete;
  result& operator=(const result&) = delete;
  ~result() { clear(); }

  /// Ends the last run. Call it before the bytes of that run's request change.
  void clear() noexcept;

  /// The same, before running other SQL than the last time.
  void start_afresh() noexcept {
    clear();
    standing_ = {};
  }

  /// `request` is all that names the read, and ends with `arguments`.
  void run(const parsed_query& query, std::string_view request, std::string_view arguments);

  /// Makes the next rows, up to `wanted`, the batch.
  void next_batch(std::size_t wanted);

  [[nodiscard]] std::size_t batch_size() const { return batch_size_; }
  [[nodiscard]] const value& cell(std::size_t row, std::size_t column) const {
    return batch_[row * column_count_ + column];
  }

  [[nodiscard]] std::size_t column_count() const { return column_count_; }
  [[nodiscard]] heading column(std::size_t index) const;

  /// The cells that have been read from the database and not handed out yet, row by row.
  [[nodiscard]] detail::reader cells_at_hand() const { return unread_; }
  [[nodiscard]] std::size_t rows_at_hand() const { return rows_left_; }

  [[nodiscard]] std::int64_t changed() const { return own_.changed; }

 private:
  void run_further(detail::route to, const parsed_query& query, std::string_view request,
                   std::string_view arguments, bool shadow);
  void run_select(core::caller& from, const core::sql_read& request, const parsed_query& query);
  void start_on(const flat_rows& rows);
  bool read_on();
  void note_size();

  link& link_;
  detail::object shared_;  // what holds the rows at hand, unless `own_` does
  sql::outcome own_;
  sql::cursor* rest_ = nullptr;        // held by `link_`
  std::vector<detail::object> spent_;  // earlier parts of a stream that the batch points into

  std::string_view headings_;
  std::size_t column_count_ = 0;
  detail::reader unread_{{}};
  std::size_t rows_left_ = 0;
  std::vector<value> batch_;
  std::size_t batch_size_ = 0;

  // Of the last select that went past the quick hit.
  core::standing_bypass standing_;
  std::string_view request_;
  std::size_t size_limit_ = 0;
  std::size_t bytes_read_ = 0;
};

}  // namespace larder::soci_backend
