// Every way to write. Most name the version that they replace, and so notice if it was lost.

#include "torture/client.hpp"

#include <fmt/core.h>

namespace torture {
namespace {

using larder::set;

constexpr std::string_view update_sql =
    "UPDATE items SET owner = :owner, slug = :slug, number = :number, body = :body "
    "WHERE id = :id AND number = :was";

struct changed_my_mind {};

larder::condition<item> as_it_was(const claim& row) {
  return larder::col<&item::id> == row.next.id && larder::col<&item::number> == row.was;
}

bool update_by_sql(const larder::sql_runner& on, const claim& row) {
  const auto& [id, owner, slug, number, body] = row.next;
  return on.execute(update_sql, owner, slug, number, body, id, row.was) == 1;
}

bool update_by_soci(soci::session& sql, const claim& row) {
  const item& next = row.next;
  soci::statement update =
      (sql.prepare << update_sql, soci::use(next.owner), soci::use(next.slug),
       soci::use(next.number), soci::use(next.body), soci::use(next.id), soci::use(row.was));
  update.execute(true);
  return update.get_affected_rows() == 1;
}

/// Writes a version that no reader may ever see, and takes it back.
void write_and_roll_back(client& self, const claim& row) {
  try {
    self.db.transact([&] {
      self.db.execute("UPDATE items SET number = -1 WHERE id = ?", key_of(row.id));
      self.items.find(key_of(row.id));
      throw changed_my_mind{};
    });
  } catch (const changed_my_mind&) {
  }
}

/// Each of these three returns false if the row was not as its last write left it.
bool update(client& self, const claim& row) {
  switch (self.luck.below(12)) {
    case 0:
      return self.items.update_where(
                 as_it_was(row), set<&item::owner>(row.next.owner), set<&item::slug>(row.next.slug),
                 set<&item::number>(row.next.number), set<&item::body>(row.next.body)) == 1;
    case 1:
      return self.db.transact([&] {
        const auto before = self.items.find(row.next.id);
        self.items.update(row.next);
        write_and_roll_back(self, row);
        return before && before->number == row.was;
      });
    case 2: {
      larder::session own{self.db};
      own.execute("BEGIN");
      const bool found = update_by_sql(own, row);
      own.execute("COMMIT");
      return found;
    }
    case 3: {
      soci::transaction open{self.drop_in};
      const bool found = update_by_soci(self.drop_in, row);
      open.commit();
      return found;
    }
    case 4:
      return update_by_soci(self.drop_in, row);
    case 5:
    case 6:
    case 7:
      return self.items.update(row.next);
    default:
      return update_by_sql(self.db, row);
  }
}

bool remove(client& self, const claim& row) {
  if (self.luck.one_in(8)) return self.items.remove_where(as_it_was(row)) == 1;
  if (self.luck.one_in(2)) return self.items.remove(row.next.id);
  return self.db.execute("DELETE FROM items WHERE id = ? AND number = ?", row.next.id, row.was) ==
         1;
}

bool write_one(client& self, const claim& row) {
  if (row.id >= item_count) return self.db.execute(row.sql()) == 1;
  if (!row.is_known) return self.items.upsert(row.next) == row.next;
  if (!row.was_present) return self.items.insert(row.next) == row.next;
  return row.is_present ? update(self, row) : remove(self, row);
}

void write_or_complain(client& self, const claim& row) {
  if (write_one(self, row)) return;
  self.shared.fail(
      self.shared.lost_writes,
      fmt::format("row {} is not at version {}, whose write returned", row.id, row.was));
}

void write_both(client& self, const claim& first, const claim& second) {
  const bool are_items = first.id < item_count && second.id < item_count;
  if (are_items && first.is_present && second.is_present && self.luck.one_in(3)) {
    std::string two_rows = first.sql();
    two_rows.insert(two_rows.find(" ON CONFLICT"), fmt::format(", ({})", values_of(second.next)));
    self.db.execute(two_rows);
  } else {
    self.db.execute(first.sql() + "; " + second.sql());
  }
}

void acknowledge(client& self, claim& row) {
  row.acknowledge();
  raise_to(self.own[row.id], row.next.number);
}

void change_a_feed(client& self) {
  const std::size_t number = self.luck.below(feed_count);
  feed& changed = self.shared.feeds[number];
  const version value = ++changed.value;
  try {
    self.db.invalidate_namespace(fmt::format("feed:{}", number));
    raise_to(changed.invalidated, value);
  } catch (const larder::cache_error&) {
    // It has said that it promises nothing.
  }
}

}  // namespace

void write_something(client& self) {
  if (self.luck.one_in(12)) return change_a_feed(self);
  claim row{self.shared, self.luck.below(edition_id), self.holder};
  if (!row) return;
  if (self.luck.one_in(20)) return write_and_roll_back(self, row);
  row.offer(self.luck, true);
  if (self.luck.one_in(10)) {
    if (claim other{self.shared, self.luck.below(edition_id), self.holder}) {
      other.offer(self.luck, true);
      write_both(self, row, other);
      acknowledge(self, other);
      return acknowledge(self, row);
    }
  }
  write_or_complain(self, row);
  acknowledge(self, row);
}

void change_schema(client& self) {
  claim row{self.shared, edition_id, self.holder};
  if (!row) return;
  row.offer(self.luck, true);
  self.db.execute(row.sql());
  acknowledge(self, row);
}

}  // namespace torture
