#pragma once

#include "torture/board.hpp"
#include "torture/rows.hpp"

#include <array>
#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace torture {

/// The latest version of each row that one process has written.
using own_writes = std::array<std::atomic<version>, row_count>;

/// The rows that a read asks for.
struct question {
  row_id first = 0;
  row_id count = 1;
  std::optional<std::uint8_t> owner{};
  std::optional<std::uint8_t> slug{};

  [[nodiscard]] bool matches(row_state state) const {
    return state.present && (!owner || state.owner == owner) && (!slug || state.slug == slug);
  }
};

/// Made just before one read, it notes what is known to be committed. The answer must then show
/// each row, or leave it out, as it was at that version or at a later one.
///
/// A version is known once its write returns or anyone reads it. So a commit binds all readers from
/// the moment that one sees it, even if its writer is dead.
class checker {
 public:
  /// With no `own`, the read is of the database itself, and an old answer is a lost write.
  checker(board& shared, const own_writes* own, std::string_view name, question asked);

  void expect(std::span<const item> found);
  void expect_count(std::int64_t found);

 private:
  using floors = std::array<version, row_count>;

  /// How a row may be at `floor` or later.
  struct possibilities {
    bool matches = false;
    bool does_not = false;
  };

  [[nodiscard]] possibilities possible(row_id id, version floor) const;
  [[nodiscard]] bool was_written(const item& row) const;
  [[nodiscard]] std::string first_stale(std::span<const item> found, const floors& least) const;

  /// `problem(floors)` is empty if the answer is right by those floors.
  template <class Problem>
  void judge(Problem problem);

  board& board_;
  bool of_database_;
  std::string_view name_;
  question asked_;
  clock::time_point began_;
  floors promised_;
  floors promised_in_outage_;
};

}  // namespace torture
