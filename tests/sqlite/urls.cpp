// Each way to name a database opens that one, and is cached only if its commits can be seen.

#include "base/scope_exit.hpp"
#include "scene.hpp"

#include <fmt/core.h>
#include <soci/sqlite3/soci-sqlite3.h>

#include <filesystem>

namespace urls {

using namespace scene;

larder::database open(const world& place, const char* pattern) {
  return larder::database{"sqlite3://" + fmt::format(fmt::runtime(pattern), path_of(place)),
                          place.options()};
}

TEST_CASE("all spellings of one file share its entries") {
  pantry p{GENERATE(from_range(both_modes(store::memcached)))};
  std::filesystem::create_symlink(path_of(p), path_of(p) + " link");
  p.play({cached, top, "'top'"});
  for (const char* pattern :
       {"db={} timeout=0.5", "dbname={} readonly=true", "file:{}", "file://{}?mode=ro", "{} link",
        "db=\"{} link\" synchronous=off", "file:{}%20link", "db={} vfs=unix"}) {
    INFO(p.is << "; " << pattern);
    check_cached(open(p, pattern), top, "'top'");
  }
  CHECK(p.selects() == 0);
}

TEST_CASE("a URL that hides commits or turns off locks is not cached, and spoils nothing") {
  const char* const pattern = GENERATE("file:{}?vfs=unix", "file:{}?cache=shared",
                                       "file:{}?cach%65=%73hared", "db={} shared_cache=true");
  pantry p{GENERATE(from_range(both_modes(store::memcached)))};
  INFO(p.is << "; " << pattern);
  p.play({cached, top, "'top'"});
  const larder::database odd = open(p, pattern);
  odd.execute(relabel);
  check_bypassed(odd, top, "'high'");
  p.play({cached, top, "'high'"});
}

TEST_CASE("a reader that takes no locks stores nothing for others") {
  SECTION("an immutable file is read without its WAL") {
    pantry p{{engine::sqlite_wal, store::memcached}};
    p.play({runs, relabel});
    check_bypassed(open(p, "file:{}?immutable=1"), top, "'top'", "lock");
    p.play({cached, top, "'high'"});
  }
  SECTION("the others can read half a commit") {
    const pantry p{{engine::sqlite_journal, store::memcached}};
    check_bypassed(open(p, "file:{}?nolock=1"), top, "'top'", "lock");
    check_bypassed(open(p, "db={} vfs=unix-none"), top, "'top'", "lock");
  }
}

TEST_CASE("SQLite's shared cache is noticed when it is turned on for the whole process") {
  const pantry p{{engine::sqlite_wal, store::in_process}};
  sqlite_api::sqlite3_enable_shared_cache(1);
  const larder::base::scope_exit restore{[] { sqlite_api::sqlite3_enable_shared_cache(0); }};
  check_bypassed(p.open(), top, "'top'", "shared cache");
}

TEST_CASE("a private database in memory is cached, and never the clock in it") {
  const std::string url = GENERATE(":memory:", "file::memory:", "file:a?mode=memory", "file:");
  INFO(url);
  const larder::database db{"sqlite3://" + url};
  db.execute("CREATE TABLE shelves AS SELECT 1 AS id, 'top' AS label");
  check_cached(db, top, "'top'");
  larder::session{db}.execute(relabel);
  check_cached(db, top, "'high'");
  check_bypassed(db, "SELECT date('now') > '2020'", "1");
  check_bypassed(larder::database{"sqlite3://file::memory:?vfs=unix"},
                 "SELECT date('now') > '2020'", "1");
}

TEST_CASE("a database in memory that others can open is not cached") {
  const std::string url = GENERATE("file:b?mode=memory&cache=shared", "file:/c?vfs=memdb",
                                   "file:d?mode=memory&cache=shar%65d");
  INFO(url);
  const larder::database db{"sqlite3://" + url};
  db.execute("CREATE TABLE shelves AS SELECT 1 AS id, 'top' AS label");
  check_bypassed(db, top, "'top'");
  larder::database{"sqlite3://" + url}.execute(relabel);
  check_bypassed(db, top, "'high'");
}

TEST_CASE("a relative path keeps its meaning when the process moves") {
  const std::string name = GENERATE("a.db", "file:a.db", "file:a.db?mode=rwc#x", "a\"b.db");
  INFO(name);
  const scratch_folder folder;
  const auto start = std::filesystem::current_path();
  const larder::base::scope_exit restore{[&] { std::filesystem::current_path(start); }};
  std::filesystem::create_directories(folder / "50% of ?#/below");
  std::filesystem::current_path(folder / "50% of ?#");
  const larder::database db{"sqlite3://" + name};
  db.execute("CREATE TABLE shelves AS SELECT 1 AS id, 'top' AS label");

  std::filesystem::current_path("below");
  check_cached(larder::session{db}, top, "'top'");
  CHECK(std::filesystem::is_empty("."));
}

TEST_CASE("a URL that SOCI would misread is refused with the reason") {
  const auto [url, reason] = GENERATE(table<std::string, std::string>({
      {"", "names no file"},
      {"db=", "names no file"},
      {"a.db timeout=1", "key=value"},
      {"db=my app.db", "needs quotes"},
      {"db=\"a.db", "not closed"},
      {"db=a.db timeuot=1", "no key named 'timeuot'"},
      {"db=a.db timeout=soon", "in seconds"},
      {"db=a.db readonly=maybe", "true or false"},
      {"db=a.db synchronous=1;VACUUM", "synchronous must be"},
      {"db=a.db vfs=none", "no VFS"},
      {"a.db?mode=ro", "start with file:"},
  }));
  INFO(url);
  CHECK_THROWS_WITH(larder::database{"sqlite3://" + url}, Catch::Contains(reason));
}

}  // namespace urls
