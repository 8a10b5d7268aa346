// Opening a file, waiting for it, and what may happen to it while it is open.

#include "scene.hpp"

#include <soci/soci.h>
#include <soci/sqlite3/soci-sqlite3.h>

#include <filesystem>
#include <fstream>
#include <future>

namespace files {

using namespace scene;
using namespace std::chrono_literals;

std::string journal_mode(const std::string& url) {
  std::string mode;
  soci::session{url} << "PRAGMA journal_mode", soci::into(mode);
  return mode;
}

TEST_CASE("a new file uses WAL") {
  const scratch_folder folder;
  const std::string url = "sqlite3://" + folder / "new.db";
  larder::database{url}.execute("CREATE TABLE t(x)");
  CHECK(journal_mode(url) == "wal");
}

TEST_CASE("an existing file keeps its journal mode and its settings") {
  pantry p{GENERATE(from_range(both_modes(store::memcached)))};
  p.play({runs, relabel});
  p.db.invalidate_all();
  p.play({cached, top, "'high'"});
  CHECK(journal_mode(p.data().url()) == (p.is.database == engine::sqlite_wal ? "wal" : "delete"));
  CHECK(p.db.query<int>("PRAGMA user_version").one() == 1);
  CHECK(p.db.query<int>("SELECT count(*) FROM sqlite_master").one() == 2);
}

TEST_CASE("a busy file is waited for, as long as the options say") {
  pantry p{GENERATE(from_range(both_modes(store::in_process))), {.busy_timeout = 10min}};
  INFO(p.is);
  const larder::database hasty = p.open({.busy_timeout = 1ms});
  soci::session plain{p.data().url()};
  plain << "PRAGMA busy_timeout = 60000";
  plain << "BEGIN EXCLUSIVE";
  plain << "UPDATE jars SET grams = 1";
  CHECK_THROWS_WITH(hasty.execute(relabel), Catch::Contains("locked"));

  const auto add = [&] { p.db.execute("UPDATE jars SET grams = grams + 10"); };
  const auto read = [&] { return p.db.query<std::string>(top).one(); };
  auto write = std::async(std::launch::async, add);
  auto transaction = std::async(std::launch::async, [&] {
    p.db.transact([&] {
      read();
      add();
    });
  });
  auto reader = std::async(std::launch::async, read);
  CHECK(write.wait_for(50ms) == std::future_status::timeout);
  plain << "COMMIT";
  write.get();
  transaction.get();
  CHECK(reader.get() == "top");
  p.play({cached, "SELECT grams FROM jars", "21"});
}

TEST_CASE("a backup that SQLite restores is seen") {
  pantry p{GENERATE(from_range(on_sqlite()))};
  INFO(p.is);
  const std::string backup = path_of(p) + ".backup";
  p.self.execute("VACUUM INTO ?", backup);
  p.play({runs, relabel});
  p.play({cached, top, "'high'"});
  REQUIRE(process{{"sqlite3", path_of(p), ".restore " + backup}}.wait() == 0);
  p.play({cached, top, "'top'"});
}

TEST_CASE("a file that is put back to an older schema may come to the same version another way") {
  pantry p{{engine::sqlite_journal, GENERATE(store::in_process, store::memcached)}};
  INFO(p.is);
  const std::string backup = path_of(p) + ".backup";
  std::filesystem::copy_file(path_of(p), backup);
  p.play({runs, "CREATE VIEW stock AS SELECT count(*) FROM shelves"});
  p.play({cached, "SELECT * FROM stock", "2"});

  std::filesystem::copy_file(backup, path_of(p), std::filesystem::copy_options::overwrite_existing);
  const bool cache_looks = GENERATE(true, false);
  p.play(cache_looks ? step{cached, top, "'top'"} : step{runs, top});
  p.play({runs, "CREATE VIEW stock AS SELECT grams FROM jars"});
  p.play({cached, "SELECT * FROM stock", "250"});
  p.play({runs, "UPDATE jars SET grams = 400"});
  p.play({cached, "SELECT * FROM stock", "400"});
}

TEST_CASE("a file that takes another's place shares nothing with it, and is not mixed with it") {
  pantry p{{engine::sqlite_journal, store::memcached}};
  p.play({cached, top, "'top'"});
  const pantry other{p.is};
  other.self.execute(relabel);
  std::filesystem::rename(path_of(other), path_of(p));
  check_cached(p.open(), top, "'high'");
  CHECK_THROWS_WITH(larder::session{p.db}, Catch::Contains("replaced while it was open"));
}

TEST_CASE("a file that is no database is refused by name, and left as it is") {
  const scratch_folder folder;
  const std::string text = "These are notes, and long enough to have a header.";
  std::ofstream{folder / "notes.txt"} << text;
  CHECK_THROWS_WITH(larder::database{"sqlite3://" + folder / "notes.txt"},
                    Catch::Contains("not a database") && Catch::Contains("notes.txt"));
  CHECK(std::filesystem::file_size(folder / "notes.txt") == text.size());
}

}  // namespace files
