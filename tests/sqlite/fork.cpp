// A process may fork after it has used a database, and both sides go on.

#include "scene.hpp"

#include <atomic>
#include <future>

namespace forks {

using namespace scene;

/// Catch cannot report from a child, so its checks throw, and that sets its exit status.
void expect(const larder::sql_runner& on, const char* sql, std::string_view rows) {
  const std::string got = transcript(on.run(sql).rows);
  if (got != rows) throw std::runtime_error{std::string{sql} + " gave " + got};
}

void expect_cached(const larder::sql_runner& on, const char* sql, std::string_view rows) {
  const bool settled = eventually([&] {
    expect(on, sql, rows);
    return on.run(sql).cache == larder::origin::hit;
  });
  if (!settled) throw std::runtime_error{std::string{sql} + " is never a hit"};
}

void expect_refusal(const std::function<void()>& call, std::string_view reason) {
  try {
    call();
  } catch (const larder::error& problem) {
    if (std::string_view{problem.what()}.find(reason) != std::string_view::npos) return;
    throw;
  }
  throw std::runtime_error{"the call was not refused"};
}

int in_child(const std::function<void()>& body) {
  return process{[&] {
           body();
           return 0;
         }}
      .wait();
}

TEST_CASE("parent and child see each other's writes, and both get hits") {
  pantry p{GENERATE(from_range(on_sqlite()))};
  INFO(p.is);
  p.play({cached, top, "'top'"});
  p.play({cached, low, "'low'"});
  const larder::session plain{p.db};
  process child{[&] {
    expect_refusal([&] { p.self.run(top + std::string{" AND 1"}); }, "setting");
    expect_cached(plain, top, "'top'");
    p.db.execute(relabel);
    expect_cached(p.db, top, "'high'");
    return eventually([&] { return p.db.run(low).rows.empty(); }, 30) ? 0 : 1;
  }};
  CHECK(eventually([&] { return transcript(p.db.run(top).rows) == "'high'"; }, 30));
  p.db.execute("DELETE FROM shelves WHERE id = 2");
  CHECK(child.wait() == 0);
  p.play({cached, top, "'high'"});
}

TEST_CASE("parent and child never get each other's answers, and the child's end harms nothing") {
  world place{GENERATE(from_range(both_modes(store::memcached_alone)))};
  INFO(place.is);
  std::optional<larder::database> db = place.open();
  db->execute("CREATE TABLE shelves AS SELECT 1 AS id, 'top' AS label UNION SELECT 2, 'low'");
  check_cached(*db, top, "'top'");
  process child{[&] {
    for (int times = 0; times < 200; ++times) expect(*db, low, "'low'");
    db.reset();
    return 0;
  }};
  while (!child.has_ended()) expect(*db, top, "'top'");
  CHECK(child.wait() == 0);
  CHECK(in_child([&] { db.reset(); }) == 0);
  check_kept(*db, low, "'low'");
  db->execute(relabel);
  check_cached(place.open(), top, "'high'");
  CHECK(db->stats().cache_errors == 0);
}

TEST_CASE("a fork while other threads read and write leaves the child no held lock") {
  pantry p{GENERATE(from_range(on_sqlite())), {.busy_timeout = std::chrono::minutes{1}}};
  INFO(p.is);
  std::atomic<bool> done = false;
  const auto keep_running = [&](const char* sql) {
    int times = 0;
    for (; !done; ++times) {
      p.db.run(sql);
      std::this_thread::sleep_for(std::chrono::microseconds{200});
    }
    return times;
  };
  auto writer = std::async(std::launch::async, keep_running, "UPDATE jars SET grams = grams + 1");
  auto reader = std::async(std::launch::async, keep_running, "SELECT * FROM jars");
  constexpr int children = 4;
  for (int number = 0; number < children; ++number) {
    CHECK(in_child([&] {
            expect(p.db, top, "'top'");
            p.db.execute("UPDATE jars SET grams = grams + 1");
          }) == 0);
  }
  done = true;
  reader.get();
  check_cached(p.db, "SELECT grams FROM jars", std::to_string(250 + children + writer.get()));
  CHECK(p.db.query<std::string>("PRAGMA integrity_check").one() == "ok");
}

TEST_CASE("a child that is forked while memcached is down finds it again by itself") {
  const pantry p{{engine::sqlite_wal, store::in_process}};
  memcached_server server;
  server.stop();
  const larder::database db{p.data().url(), {.memcached = {server.address()}, .local_bytes = 0}};
  check_bypassed(db, top, "'top'", "memcached");
  process child{[&] {
    db.execute(relabel);
    expect_cached(db, top, "'high'");
    return 0;
  }};
  CHECK(eventually([&] { return transcript(db.run(top).rows) == "'high'"; }, 30));
  server.start();
  CHECK(child.wait() == 0);
  check_cached(db, top, "'high'");
}

TEST_CASE("a database in memory becomes two, which share no entries") {
  const world place{{engine::sqlite_wal, GENERATE(store::in_process, store::memcached_alone)}};
  const larder::database db{"sqlite3://:memory:", place.options()};
  db.execute("CREATE TABLE shelves AS SELECT 1 AS id, 'top' AS label");
  check_cached(db, top, "'top'");
  CHECK(in_child([&] {
          expect(db, top, "'top'");
          db.execute(relabel);
          expect_cached(db, top, "'high'");
        }) == 0);
  check_kept(db, top, "'top'");
  db.execute("UPDATE shelves SET label = 'mine'");
  check_cached(db, top, "'mine'");
}

TEST_CASE("a transaction that is open at a fork is the parent's, and the child is told so") {
  pantry p{GENERATE(from_range(both_modes(store::memcached)))};
  INFO(p.is);
  p.play({cached, top, "'top'"});
  const auto check_child = [&](const larder::sql_runner& on) {
    CHECK(in_child([&] {
            expect_refusal([&] { on.execute("DELETE FROM shelves"); }, "fork");
            expect_refusal([&] { (void)p.open(); }, "fork");
          }) == 0);
  };

  SECTION("in transact") {
    p.db.transact([&] {
      p.db.execute(relabel);
      check_child(p.db);
    });
  }
  SECTION("in a session") {
    p.self.execute("BEGIN");
    p.self.execute(relabel);
    check_child(p.self);
    p.self.execute("COMMIT");
  }
  SECTION("on another thread, which the fork waits for in vain") {
    std::promise<void> began;
    std::promise<void> forked;
    auto other = std::async(std::launch::async, [&] {
      p.db.transact([&] {
        p.db.execute(relabel);
        began.set_value();
        forked.get_future().wait();
      });
    });
    began.get_future().wait();
    check_child(p.db);
    forked.set_value();
    other.get();
  }
  p.play({cached, top, "'high'"});
  CHECK(p.db.query<std::string>("PRAGMA integrity_check").one() == "ok");
}

}  // namespace forks
