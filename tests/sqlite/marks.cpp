// The ledger: the cache is trusted only while it has accounted for the file's mark.

#include "scene.hpp"
#include "support/interrupted.hpp"

#include <soci/soci.h>
#include <soci/sqlite3/soci-sqlite3.h>
#include <unistd.h>

#include <future>

namespace marks {

using namespace scene;

TEST_CASE("the ledger is fetched in a round trip of its own, once for each move of the mark") {
  pantry p{GENERATE(from_range(both_modes(store::memcached_alone)))};
  INFO(p.is);
  const auto trips_for_a_hit = [&] {
    const larder::statistics before = p.db.stats();
    p.play({kept, low, "'low'"});
    return (p.db.stats() - before).round_trips;
  };
  p.play({cached, low, "'low'"});
  CHECK(trips_for_a_hit() == 1);
  p.play({runs, relabel, "", peer});
  CHECK(trips_for_a_hit() == 2);
  CHECK(trips_for_a_hit() == 1);
}

TEST_CASE("an entry taken from memcached is stamped with the mark from before it was checked") {
  pantry p{GENERATE(from_range(both_modes(store::memcached)))};
  INFO(p.is);
  p.play({cached, top, "'top'", peer});
  p.selects();
  interrupted::meanwhile = [&] { p.db.execute(relabel); };
  CHECK(p.self.query<interrupted>(top).one().text == "top");
  CHECK(p.selects() == 0);
  CHECK(p.self.query<interrupted>(top).one().text == "high");
}

TEST_CASE("entries outlast a time when the file is closed, unless it was written meanwhile") {
  world place{GENERATE(from_range(both_modes(store::memcached)))};
  INFO(place.is);
  place.data().define("CREATE TABLE shelves AS SELECT 1 AS id, 'top' AS label");
  check_cached(place.open(), top, "'top'");

  SECTION("untouched") {
    check_kept(place.open(), top, "'top'");
  }
  SECTION("written, which leaves the WAL as empty as it was") {
    place.data().outside(relabel);
    check_cached(place.open(), top, "'high'");
  }
  SECTION("written once before and once after, so that the WAL's count of commits repeats") {
    {
      const larder::database db = place.open();
      db.execute("UPDATE shelves SET label = 'once'");
      check_cached(db, top, "'once'");
    }
    soci::session plain{place.data().url()};
    plain << relabel;
    check_cached(place.open(), top, "'high'");
  }
}

TEST_CASE("what changes no data leaves the cache as it is") {
  tell({{"a commit that writes no page",
         {{cached, top, "'top'"},
          {runs, "BEGIN IMMEDIATE; DELETE FROM jars WHERE id = 404; COMMIT"},
          {outside, "BEGIN IMMEDIATE; COMMIT"},
          {kept, top, "'top'"}}},
        {"a rollback",
         {{cached, top, "'top'"},
          {runs, "BEGIN; DELETE FROM shelves; ROLLBACK"},
          {outside, "BEGIN; DELETE FROM shelves; ROLLBACK"},
          {kept, top, "'top'"}}},
        {"a checkpoint, and the restart of the WAL after it",
         {{runs, relabel},
          {cached, top, "'high'"},
          {outside, "PRAGMA wal_checkpoint(PASSIVE)"},
          {kept, top, "'high'"},
          {runs, "UPDATE jars SET grams = 1"},
          {runs, "PRAGMA wal_checkpoint(TRUNCATE)"},
          {kept, top, "'high'"},
          {runs, "UPDATE jars SET grams = 2"},
          {outside, "PRAGMA wal_checkpoint(TRUNCATE)"},
          {kept, top, "'high'"}}}},
       on_sqlite());
}

TEST_CASE("a change to the schema starts an epoch") {
  const char* const change = GENERATE("ALTER TABLE shelves ADD depth DEFAULT 30", "VACUUM",
                                      "CREATE INDEX by_label ON shelves(label)", "ANALYZE");
  pantry p{GENERATE(from_range(on_sqlite()))};
  INFO(p.is << "; " << change);
  p.play({cached, top, "'top'"});
  const larder::statistics before = p.db.stats();
  p.self.execute(change);
  CHECK(p.self.run(top).cache == larder::origin::miss);
  CHECK((p.db.stats() - before).epochs == 1);
  p.play({runs, relabel});
  p.play({cached, top, "'high'"});
}

TEST_CASE("a reader goes to the database during a gap, and starts an epoch once it has lasted") {
  pantry p{GENERATE(from_range(on_sqlite(shared_setups())))};
  INFO(p.is);
  p.play({cached, top, "'top'"});
  const larder::statistics before = p.db.stats();
  p.play({outside, relabel});
  const larder::answer first = p.self.run(top);
  CHECK(transcript(first.rows) == "'high'");
  CHECK(first.cache == larder::origin::bypass);
  CHECK((p.db.stats() - before).epochs == 0);
  p.play({cached, top, "'high'"});
  CHECK((p.db.stats() - before).epochs == 1);
}

TEST_CASE("two healthy writers never start an epoch") {
  pantry p{GENERATE(from_range(on_sqlite(shared_setups()))),
           {.busy_timeout = std::chrono::minutes{1}}};
  INFO(p.is);
  p.play({cached, top, "'top'"});
  const auto fill_jar = [](const larder::session* on) {
    for (int times = 0; times < 50; ++times) on->execute("UPDATE jars SET grams = grams + 1");
  };
  auto other = std::async(std::launch::async, fill_jar, &p.peer());
  fill_jar(&p.self);
  other.get();
  p.play({kept, top, "'top'"});
  p.play({cached, "SELECT grams FROM jars", "350"});
}

/// Deleting the journal is the commit. By then the change counter has moved.
template <bool AfterCommit>
int die_at_unlink(const char* path) {
  if (AfterCommit) unlink(path);
  _exit(42);
}

TEST_CASE("with a rollback journal, a writer that dies on either side of its commit fools nobody") {
  const bool committed = GENERATE(false, true);
  pantry p{{engine::sqlite_journal, GENERATE(store::in_process, store::memcached)}};
  INFO(p.is << "; committed: " << committed);
  p.play({cached, top, "'top'"});
  process writer{[&] {
    using namespace sqlite_api;
    sqlite3_vfs* system = sqlite3_vfs_find(nullptr);
    system->xSetSystemCall(system, "unlink",
                           reinterpret_cast<sqlite3_syscall_ptr>(committed ? die_at_unlink<true>
                                                                           : die_at_unlink<false>));
    return static_cast<int>(p.db.execute("UPDATE shelves SET label = 'last' WHERE id = 1"));
  }};
  REQUIRE(writer.wait() == 42);
  p.play({cached, top, committed ? "'last'" : "'top'"});
  // After a rollback, this commit gets the very counter that the dead writer had written.
  p.play({outside, relabel});
  p.play({cached, top, "'high'"});
}

TEST_CASE("the journal mode may change while the file is open") {
  tell({{"by another program, to WAL",
         {{cached, top, "'top'"},
          {outside, "PRAGMA journal_mode = WAL"},
          {cached, top, "'top'"},
          {outside, relabel},
          {cached, top, "'high'"}}},
        {"through larder, to each mode in turn",
         {{cached, top, "'top'"},
          {gives, "PRAGMA journal_mode = TRUNCATE", "'truncate'"},
          {runs, relabel},
          {cached, top, "'high'"},
          {gives, "PRAGMA journal_mode = WAL", "'wal'"},
          {cached, top, "'high'"},
          {outside, "UPDATE shelves SET label = 'wal'"},
          {cached, top, "'wal'"},
          {gives, "PRAGMA journal_mode = MEMORY", "'memory'"},
          {cached, top, "'wal'"},
          {outside, "DELETE FROM shelves"},
          {cached, top, ""}}}},
       on_sqlite());
}

}  // namespace marks
