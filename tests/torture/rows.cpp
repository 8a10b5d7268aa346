#include "torture/rows.hpp"

#include <fmt/core.h>

namespace torture {

std::string slug_of(row_id id, std::uint8_t slug) {
  return std::to_string(id) + (slug == 0 ? 'a' : 'b');
}

item item_of(row_id id, version number, row_state state) {
  return {key_of(id), state.owner, slug_of(id, state.slug), number,
          std::to_string(number * 1000 + key_of(id))};
}

std::string values_of(const item& row) {
  return fmt::format("{}, {}, '{}', {}, '{}'", row.id, row.owner, row.slug, row.number, row.body);
}

claim::claim(board& shared, row_id row, int holder)
    : id{row}, board_{shared}, record_{shared.rows.at(row)} {
  int nobody = 0;
  held_ = record_.holder.compare_exchange_strong(nobody, holder);
  was = record_.acknowledged;
  is_known = was == record_.offered;
  was_present = record_.at(was).load().present;
}

claim::~claim() {
  if (held_) record_.holder = 0;
}

void claim::offer(dice& luck, bool by_larder) {
  row_state state = record_.at(record_.offered);
  // A delete could overtake a dead writer's insert, where an upsert waits for it.
  state.present = id >= item_count || !is_known || !was_present || !luck.one_in(8);
  state.by_larder = by_larder;
  if (luck.one_in(4)) state.owner = static_cast<std::uint8_t>(luck.below(owner_count));
  if (luck.one_in(4)) state.slug ^= 1U;

  const version number = record_.offered + 1;
  is_present = state.present;
  next = item_of(id, number, state);
  record_.at(number) = state;
  record_.offered = number;
  board_.last_written = id;
}

std::string claim::sql() const {
  if (id == edition_id) {
    return fmt::format(
        "DROP VIEW IF EXISTS edition; CREATE VIEW edition(id, owner, slug, number, body) AS "
        "SELECT {} FROM owners WHERE id = 0",
        values_of(next));
  }
  if (!is_present) return fmt::format("DELETE FROM items WHERE id = {}", id);
  return fmt::format(
      "INSERT INTO {} VALUES ({}) ON CONFLICT (id) DO UPDATE SET owner = excluded.owner, "
      "slug = excluded.slug, number = excluded.number, body = excluded.body",
      id < item_count ? "items" : "notes", values_of(next));
}

void claim::acknowledge() {
  record_.note_visible(next.number);
  record_.acknowledged = next.number;
  ++board_.writes;
}

}  // namespace torture
