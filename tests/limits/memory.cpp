// Memory stays within the budget, however much passes through.
//
// With LARDER_FULL_SIZE set, these run at the sizes that the promise is made for, and print what
// they measure. That wants an optimised build.

#include <larder/soci.hpp>

#include "support/story.hpp"

#include <fmt/core.h>
#include <malloc.h>

#include <cstdlib>
#include <fstream>

#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
extern "C" std::size_t __sanitizer_get_current_allocated_bytes();
#endif

namespace memory {

using namespace support;

constexpr std::int64_t kib = 1024;
constexpr std::int64_t mib = 1024 * kib;

/// What larder has worked out about SQL texts, a connection's prepared statements, and the tallies.
constexpr std::int64_t statement_budget = 11 * mib;

bool is_full_size() {
  return std::getenv("LARDER_FULL_SIZE") != nullptr;
}

/// What the allocator has handed out and not got back, with its own headers.
std::int64_t heap_in_use() {
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
  return static_cast<std::int64_t>(__sanitizer_get_current_allocated_bytes());
#else
  const auto now = mallinfo2();
  return static_cast<std::int64_t>(now.uordblks + now.hblkhd);
#endif
}

std::int64_t resident() {
  std::int64_t size = 0;
  std::int64_t pages = 0;
  std::ifstream{"/proc/self/statm"} >> size >> pages;
  return pages * 4 * kib;
}

/// The most that the heap has grown since this was made, as far as `look` has seen.
class growth {
 public:
  growth() {
    malloc_trim(0);
    resident_before_ = resident();
  }

  void look() { most_ = std::max(most_, heap_in_use() - heap_before_); }

  void check_within(std::int64_t limit, std::string_view after) {
    look();
    if (is_full_size()) {
      fmt::print("{}: the heap grew by at most {:.1f} MiB (limit {:.1f}), resident by {:.1f} MiB\n",
                 after, static_cast<double>(most_) / mib, static_cast<double>(limit) / mib,
                 static_cast<double>(resident() - resident_before_) / mib);
    }
    CHECK(most_ <= limit);
  }

 private:
  std::int64_t heap_before_ = heap_in_use();
  std::int64_t resident_before_ = 0;
  std::int64_t most_ = 0;
};

larder::options with_budget() {
  return is_full_size() ? larder::options{} : larder::options{.local_bytes = mib};
}

TEST_CASE("distinct keys stay within local_bytes, and one write ends them all with two bumps") {
  const std::int64_t keys = is_full_size() ? 10'000'000 : 30'000;
  pantry p{{engine::sqlite_wal, store::in_process}, with_budget()};
  const auto read = [&](std::int64_t key) {
    return p.db.query<std::string>("SELECT label || ? FROM shelves WHERE label > 'm'", key).one();
  };
  read(-1);
  growth heap;
  std::int64_t wrong = 0;
  for (std::int64_t key = 0; key < keys; ++key) {
    wrong += read(key) != "top" + std::to_string(key) ? 1 : 0;
    if (key % (keys / 100) == 0) heap.look();
  }
  CHECK(wrong == 0);
  heap.check_within(static_cast<std::int64_t>(p.settings.local_bytes),
                    fmt::format("{} keys", keys));

  const larder::statistics full = p.db.stats();
  CHECK(full.evictions > 0);
  CHECK(full.local_bytes <= p.settings.local_bytes);
  p.selects();
  read(keys - 1);
  CHECK(p.selects() == 0);
  p.db.execute("UPDATE shelves SET label = 'upper' WHERE id = 1");
  CHECK((p.db.stats() - full).bumps == 2);
  CHECK(read(keys - 1) == "upper" + std::to_string(keys - 1));
}

TEST_CASE("distinct texts of SQL stay within local_bytes and a fixed allowance") {
  const std::int64_t texts = is_full_size() ? 1'000'000 : 15'000;
  pantry p{{engine::sqlite_wal, store::in_process}, with_budget()};
  growth heap;
  std::int64_t wrong = 0;
  for (std::int64_t text = 0; text < texts; ++text) {
    const std::string sql =
        fmt::format("SELECT grams + {0} AS sum_{0} FROM jars WHERE id = 1", text);
    wrong += p.db.query<std::int64_t>(sql).one() != 250 + text ? 1 : 0;
    if (text % (texts / 100) == 0) heap.look();
  }
  CHECK(wrong == 0);
  heap.check_within(static_cast<std::int64_t>(p.settings.local_bytes) + statement_budget,
                    fmt::format("{} texts", texts));
  CHECK(p.db.stats().statements.size() <= 1001);
}

TEST_CASE("a transaction of many rows needs no memory for each, and ends as one mass write") {
  const std::int64_t rows = is_full_size() ? 1'000'000 : 20'000;
  pantry p{{engine::sqlite_wal, store::memcached}, {.scopes = {"jars.shelf_id"}}};
  const char* const one_scope = "SELECT count(*) FROM jars WHERE shelf_id = 9999";
  p.play({step::cached, one_scope, "0"});
  p.self.execute(
      "PRAGMA cache_size = 16");  // So that SQLite's pages do not hide what larder keeps.
  const larder::statistics before = p.db.stats();
  growth heap;
  p.self.execute("BEGIN");
  for (std::int64_t row = 2; row < rows + 2; ++row) {
    p.self.execute("INSERT INTO jars VALUES (?, ?, 0)", row, row);
    if (row % (rows / 100) == 0) heap.look();
  }
  p.self.execute("COMMIT");
  heap.check_within(256 * kib, fmt::format("{} rows in a transaction", rows));
  CHECK((p.db.stats() - before).bumps == 2);
  p.play({step::cached, one_scope, "1"});
}

TEST_CASE("a result over max_entry_bytes arrives whole, and is not kept") {
  pantry p{{engine::sqlite_wal, store::memcached}, {.max_entry_bytes = 100 * kib}};
  const auto many = p.db.query<int>(
      "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n LIMIT 100000) "
      "SELECT i FROM n");
  growth heap;
  CHECK(many.all().back() == 100'000);
  CHECK(many.all().size() == 100'000);
  heap.check_within(200 * kib, "a large result");
  CHECK(p.selects() == 2);
  CHECK(p.db.stats().bypass_reasons["the result is over max_entry_bytes"] == 2);
}

TEST_CASE("a select that is too large to cache streams through the SOCI backend") {
  const std::int64_t rows = is_full_size() ? 20'000'000 : 200'000;
  pantry p{{engine::sqlite_wal, store::in_process}, {.max_entry_bytes = 100 * kib}};
  soci::session sql{larder::backend(p.db), ""};
  growth heap;
  std::int64_t count = 0;
  std::int64_t wrong = 0;
  for (const std::string& text : soci::rowset<std::string>{
           sql.prepare << "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n LIMIT "
                       << rows << ") SELECT 'row number ' || i FROM n"}) {
    wrong += text != "row number " + std::to_string(++count) ? 1 : 0;
    if (count % (rows / 100) == 1) heap.look();
  }
  CHECK(count == rows);
  CHECK(wrong == 0);
  heap.check_within(mib, fmt::format("a stream of {} rows", rows));
}

}  // namespace memory
