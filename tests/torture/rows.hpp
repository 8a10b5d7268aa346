#pragma once

// The rows under test. Each write gives a row a new version, and all its columns follow from that.

#include <larder/larder.hpp>

#include "torture/board.hpp"
#include "torture/dice.hpp"

#include <cstdint>
#include <string>

namespace torture {

struct item {
  std::int64_t id{};
  std::int64_t owner{};
  std::string slug{};
  version number{};
  std::string body{};

  friend bool operator==(const item&, const item&) = default;
};

constexpr auto mapping(larder::type<item> /*unused*/) {
  return larder::table("items", larder::key("id", &item::id), larder::column("owner", &item::owner),
                       larder::unique("slug", &item::slug), larder::column("number", &item::number),
                       larder::column("body", &item::body));
}

inline std::int64_t key_of(row_id id) {
  return static_cast<std::int64_t>(id);
}

std::string slug_of(row_id id, std::uint8_t slug);
item item_of(row_id id, version number, row_state state);

/// `id, owner, slug, number, body`, as literals.
std::string values_of(const item& row);

/// The sole right to write one row, so that its versions are committed in order.
class claim {
 public:
  /// False if another has the row. `holder` is not zero, and stands for the process.
  claim(board& shared, row_id row, int holder);
  claim(const claim&) = delete;
  claim& operator=(const claim&) = delete;
  ~claim();

  explicit operator bool() const { return held_; }

  /// Chooses the next version, and tells readers that they may come across it.
  void offer(dice& luck, bool by_larder);

  /// Statements that commit the offer whatever the row is now, if run as one transaction.
  [[nodiscard]] std::string sql() const;

  /// The write has returned, so it is visible.
  void acknowledge();

  const row_id id;

  /// False if the last writer died or failed, and so may or may not have committed.
  bool is_known = false;
  bool was_present = false;
  version was = 0;

  bool is_present = false;
  item next;

 private:
  board& board_;
  row_record& record_;
  bool held_;
};

}  // namespace torture
