// Every way to read.

#include "torture/client.hpp"

#include <fmt/core.h>

#include <csignal>
#include <thread>
#include <tuple>
#include <vector>

namespace torture {
namespace {

using larder::col;
using item_list = std::vector<item>;

constexpr row_id rows_in_a_page = 4;

/// Half the time the row that is being written or just was, since that is where races are.
row_id pick_item(client& self) {
  const row_id latest = self.shared.last_written;
  return latest < item_count && self.luck.one_in(2) ? latest : self.luck.below(item_count);
}

question pick_page(client& self) {
  return {pick_item(self) / rows_in_a_page * rows_in_a_page, rows_in_a_page};
}

question pick_scope(client& self) {
  row_record& row = self.shared.rows[pick_item(self)];
  const version recent = row.offered - (self.luck.one_in(2) ? 1 : 0);
  return {0, item_count, row.at(recent).load().owner};
}

item_list list_of(const larder::repository<item>::pointer& found) {
  return found ? item_list{*found} : item_list{};
}

item_list list_of(const larder::rows<item>& found) {
  return {found.begin(), found.end()};
}

item_list find_page(const client& self, question page) {
  std::vector<std::int64_t> keys;
  for (row_id i = 0; i < page.count; ++i) keys.push_back(key_of(page.first + i));
  item_list all;
  for (const auto& found : self.items.find_many(keys)) {
    if (found) all.push_back(*found);
  }
  return all;
}

larder::selection<item> in_scope(const client& self, question scope) {
  return self.items.where(col<&item::owner> == std::int64_t{*scope.owner});
}

/// The end of a fill, which is at times slow enough for a write to land before it is stored.
void dawdle(client& self) {
  if (self.dies_filling) std::raise(SIGKILL);
  if (self.luck.one_in(20)) std::this_thread::sleep_for(std::chrono::milliseconds{2});
}

item_list remembered_page(client& self, question page) {
  return self.db.remember(fmt::format("page:{}", page.first), [&] {
    item_list all = find_page(self, page);
    dawdle(self);
    return all;
  });
}

/// A fragment that takes several chunks.
item_list remembered_with_padding(client& self, question row) {
  const auto padding_for = [](const item_list& rows) {
    return dice{rows.empty() ? 0 : static_cast<std::uint64_t>(rows.front().number)}.noise(40'000);
  };
  const auto [rows, padding] = self.db.remember(fmt::format("large:{}", row.first), [&] {
    const item_list found = list_of(self.items.find(key_of(row.first)));
    return std::tuple{found, padding_for(found)};
  });
  if (padding != padding_for(rows)) {
    self.shared.fail(self.shared.other_failures, "a large fragment came back altered");
  }
  return rows;
}

/// A fragment of a value outside the database, which inherits the namespace of one inside it.
item_list remembered_with_feed(client& self, question row) {
  const std::size_t number = row.first % feed_count;
  const feed& source = self.shared.feeds[number];
  const version least = source.invalidated;
  const std::string name = fmt::format("feed:{}", number);
  const auto [value, rows] = self.db.remember(fmt::format("{}:{}", name, row.first), [&] {
    const version inner = self.db.remember(name, larder::policy{}.in_namespace(name), [&] {
      const version now = source.value;
      dawdle(self);
      return now;
    });
    return std::tuple{inner, list_of(self.items.find(key_of(row.first)))};
  });
  if (value < least) {
    self.shared.fail(self.shared.stale_reads,
                     fmt::format("{} gave {} after it was invalidated for {}", name, value, least));
  }
  return rows;
}

item_list read_by_soci(client& self, question row) {
  const std::int64_t key = key_of(row.first);
  item found;
  self.drop_in << "SELECT * FROM items WHERE id = :id", soci::use(key), soci::into(found.id),
      soci::into(found.owner), soci::into(found.slug), soci::into(found.number),
      soci::into(found.body);
  return self.drop_in.got_data() ? item_list{found} : item_list{};
}

question pick_row(client& self) {
  return {pick_item(self)};
}

question pick_slug(client& self) {
  return {.first = pick_item(self), .slug = static_cast<std::uint8_t>(self.luck.below(2))};
}

question pick_notes(client& /*self*/) {
  return {item_count, note_count};
}

question pick_edition(client& /*self*/) {
  return {edition_id};
}

struct way_to_read {
  std::size_t weight;
  const char* name;
  question (*pick)(client&);
  item_list (*read)(client&, question);
};

constexpr std::string_view by_id = "SELECT * FROM items WHERE id = ?";

// clang-format off
constexpr std::array ways_to_read{
    way_to_read{300, "find", pick_row, [](client& self, question row) {
      return list_of(self.items.find(key_of(row.first)));
    }},
    way_to_read{80, "find_by", pick_slug, [](client& self, question row) {
      return list_of(self.items.find_by<&item::slug>(slug_of(row.first, *row.slug)));
    }},
    way_to_read{40, "find_many", pick_page, [](client& self, question page) {
      return find_page(self, page);
    }},
    way_to_read{50, "a scope", pick_scope, [](client& self, question scope) {
      return list_of(in_scope(self, scope).all());
    }},
    way_to_read{10, "by_ids", pick_scope, [](client& self, question scope) {
      return list_of(in_scope(self, scope).order_by(col<&item::id>.desc()).by_ids().all());
    }},
    way_to_read{150, "raw SQL by key", pick_row, [](client& self, question row) {
      return list_of(self.db.query<item>(by_id, key_of(row.first)).all());
    }},
    way_to_read{30, "raw SQL in a scope", pick_scope, [](client& self, question scope) {
      const auto select = self.db.query<item>("SELECT * FROM items WHERE owner = :owner",
                                              std::int64_t{*scope.owner});
      return list_of(select.group("scopes").all());
    }},
    way_to_read{20, "a join", pick_page, [](client& self, question page) {
      return list_of(self.db.query<item>(
          "SELECT items.* FROM items JOIN owners ON owners.id = items.owner "
          "WHERE items.id BETWEEN ? AND ?",
          key_of(page.first), key_of(page.first + page.count - 1)).all());
    }},
    way_to_read{30, "a view of what a trigger writes", pick_notes, [](client& self, question) {
      return list_of(self.db.query<item>("SELECT * FROM copied_notes").all());
    }},
    way_to_read{10, "a view that is redefined", pick_edition, [](client& self, question) {
      return list_of(self.db.query<item>("SELECT * FROM edition").all());
    }},
    way_to_read{40, "a session", pick_row, [](client& self, question row) {
      return list_of(self.session.query<item>(by_id, key_of(row.first)).all());
    }},
    way_to_read{20, "the SOCI backend", pick_row, read_by_soci},
    way_to_read{40, "remember", pick_page, remembered_page},
    way_to_read{10, "a named namespace", pick_row, remembered_with_feed},
    way_to_read{1, "a large fragment", pick_row, remembered_with_padding},
    way_to_read{2, "a transaction", pick_page, [](client& self, question page) {
      return self.db.transact([&] { return find_page(self, page); });
    }},
};
// clang-format on

}  // namespace

void read_something(client& self) {
  if (self.luck.one_in(50)) {
    const question scope = pick_scope(self);
    checker check = self.check("count", scope);
    return check.expect_count(in_scope(self, scope).count());
  }
  const way_to_read& way = self.luck.weighted(ways_to_read);
  const question asked = way.pick(self);
  checker check = self.check(way.name, asked);
  check.expect(way.read(self, asked));
}

}  // namespace torture
