// PostgreSQL: hits, misses and writes beside prepared statements on the same server.

#include <larder/install.hpp>
#include <larder/larder.hpp>

#include "harness.hpp"
#include "support/memcached_server.hpp"
#include "support/postgres_database.hpp"
#include "support/postgres_trace.hpp"
#include "support/socket.hpp"

#include <soci/postgresql/soci-postgresql.h>
#include <soci/soci.h>

#include <fstream>
#include <map>
#include <sstream>

namespace bench::postgresql {

using namespace std::chrono_literals;

/// Some tables, and two selects of one text that each take one key.
struct dataset {
  std::string name;
  std::string (*script)();
  std::string row_sql;
  std::int64_t rows;
  std::string join_sql;
};

std::string generated_script() {
  return R"(
    CREATE TABLE users AS SELECT id, 'user ' || id AS name FROM generate_series(1, 1000) id;
    CREATE TABLE posts AS SELECT id, id % 1000 + 1 AS user_id, id % 97 AS likes, md5(id::text) AS slug
      FROM generate_series(1, 10000) id;
    CREATE TABLE bare_posts AS TABLE posts;
    ALTER TABLE users ADD PRIMARY KEY (id);
    ALTER TABLE posts ADD PRIMARY KEY (id), ADD UNIQUE (slug);
    ALTER TABLE bare_posts ADD PRIMARY KEY (id), ADD UNIQUE (slug);)" +
         larder::install_script() +
         "DROP TRIGGER larder_row ON bare_posts; DROP TRIGGER larder_statement ON bare_posts";
}

std::string chinook_script() {
  std::ostringstream file;
  file << std::ifstream{*chinook_folder() + "/chinook-postgresql.sql"}.rdbuf();
  const std::size_t tables = file.str().find("CREATE TABLE");  // What comes before is for psql.
  expect(tables != std::string::npos, "the folder has no chinook-postgresql.sql");
  return file.str().substr(tables) + ";" + larder::install_script();
}

const dataset generated{
    "generated", generated_script, "SELECT name FROM users WHERE id = :id", 1000,
    "SELECT name FROM users JOIN posts ON users.id = user_id WHERE likes > 80 + :id "
    "GROUP BY name ORDER BY sum(likes) DESC, name LIMIT 1"};

const dataset chinook{
    "Chinook", chinook_script, "SELECT name FROM track WHERE track_id = :id", 3503,
    "SELECT name FROM track JOIN invoice_line USING (track_id) WHERE genre_id = :id "
    "GROUP BY name ORDER BY sum(quantity) DESC, name LIMIT 1"};

bool is_missing(const dataset& source) {
  return &source == &chinook && !chinook_folder();
}

/// One dataset on a server with fsync on, and the ways to reach it.
struct service {
  explicit service(const dataset& source) { data.run(source.script() + "; ANALYZE"); }

  static service& of(const dataset& source) {
    server();
    static std::map<const dataset*, service> all;
    return all.try_emplace(&source, source).first->second;
  }

  static support::postgres_server& server() {
    static support::postgres_server durable{{"fsync=on"}};
    return durable;
  }

  [[nodiscard]] larder::database open(larder::options settings = {}) const {
    settings.memcached = {cache.address()};
    return larder::database{data.url(), std::move(settings)};
  }

  support::postgres_database data{server()};
  support::memcached_server cache;
  soci::session plain{*soci::factory_postgresql(), data.connect_string()};
};

void add_uncached(const std::string& name, const dataset& source, const std::string& sql,
                  std::int64_t key_count) {
  add(name, [=, &source](benchmark::State& state) {
    if (is_missing(source)) return state.SkipWithError("it needs --chinook");
    spread keys{key_count};
    long long id = 0;
    std::string found;
    soci::statement select =
        (service::of(source).plain.prepare << sql, soci::use(id), soci::into(found));
    while (state.KeepRunning()) {
      id = keys.next();
      expect(select.execute(true) && !found.empty());
    }
  });
}

void add_hits(const std::string& name, const dataset& source, const std::string& sql,
              std::int64_t key_count, std::chrono::milliseconds max_staleness = 0ms) {
  add(name, [=, &source](benchmark::State& state) {
    if (is_missing(source)) return state.SkipWithError("it needs --chinook");
    const larder::database db = service::of(source).open({.max_staleness = max_staleness});
    for (std::int64_t id = 1; id <= key_count; ++id) db.query<std::string>(sql, id).all();
    spread keys{key_count};
    const larder::statistics before = db.stats();
    while (state.KeepRunning()) expect(db.query<std::string>(sql, keys.next()).all().size() == 1);
    expect((db.stats() - before).queries == 0, "a hit ran a query");
  });
}

void add_reads(const dataset& source) {
  const auto named = [&](const char* what) { return "postgresql/" + source.name + '/' + what; };
  const auto label = [&](const char* what) { return "PostgreSQL, " + source.name + ": " + what; };
  add_uncached(named("soci row"), source, source.row_sql, source.rows);
  add_uncached(named("soci join"), source, source.join_sql, 1);
  add_hits(named("hit row"), source, source.row_sql, source.rows);
  add_hits(named("hit join"), source, source.join_sql, 1);
  add_hits(named("lenient row"), source, source.row_sql, source.rows, 1h);
  add_hits(named("lenient join"), source, source.join_sql, 1, 1h);
  times_faster(label("hit on a row / prepared select"), named("hit row"), named("soci row"), 1);
  times_faster(label("hit on a join / prepared select"), named("hit join"), named("soci join"), 30);
  times_faster(label("`max_staleness` hit on a row / prepared select"), named("lenient row"),
               named("soci row"), 200);
  times_faster(label("`max_staleness` hit on a join / prepared select"), named("lenient join"),
               named("soci join"), 200);
}

/// Each key is new, so its counter has to be seeded too. Only the counts are of use, since the
/// trace takes time.
void count_miss_trips(benchmark::State& state) {
  static std::int64_t id = generated.rows;
  support::postgres_trace trace;
  const larder::database db =
      service::of(generated).open({.on_connect = [&](soci::session& each) { trace.follow(each); }});
  const auto miss = [&] { expect(db.query<std::string>(generated.row_sql, ++id).all().empty()); };
  miss();
  trace.round_trips();
  const larder::statistics before = db.stats();
  while (state.KeepRunning()) miss();
  const larder::statistics done = db.stats() - before;
  expect(done.hits == 0, "a miss was a hit");
  const auto per_miss = [&](auto total) {
    return static_cast<double>(total) / static_cast<double>(state.iterations());
  };
  state.counters["added database trips"] = per_miss(trace.round_trips()) - 1;
  state.counters["memcached trips"] = per_miss(done.round_trips);
}

void add_plain_write(const std::string& name, const std::string& table, const char* test,
                     bool durable) {
  add(name, [=](benchmark::State& state) {
    soci::session& plain = service::of(generated).plain;
    plain << "SET synchronous_commit = " << (durable ? "on" : "off");
    plain << "VACUUM " << table;
    spread keys{1000};
    long long id = 0;
    soci::statement update =
        (plain.prepare << "UPDATE " << table << " SET likes = likes WHERE " << test, soci::use(id));
    while (state.KeepRunning()) {
      id = keys.next();
      update.execute(true);
      expect(update.get_affected_rows() > 0);
    }
  });
}

void write_through_larder(benchmark::State& state) {
  const larder::database db = service::of(generated).open();
  spread keys{1000};
  const auto write = [&] {
    expect(db.execute("UPDATE posts SET likes = likes WHERE id = ?", keys.next()) == 1);
  };
  write();
  while (state.KeepRunning()) write();
}

/// The least that a fence can cost, by hand: the write with its journal row and a lock, one `incr`,
/// then the commit. It does not learn which row it wrote.
void write_at_the_floor(benchmark::State& state) {
  service& on = service::of(generated);
  soci::session plain{*soci::factory_postgresql(), on.data.connect_string()};
  PGconn* const line = static_cast<soci::postgresql_session_backend*>(plain.get_backend())->conn_;
  const std::array steps{"BEGIN", "UPDATE posts SET likes = likes WHERE id = $1",
                         "SELECT pg_advisory_xact_lock_shared(1)", "COMMIT"};
  for (const char* sql : steps) PQclear(PQprepare(line, sql, sql, 0, nullptr));
  const auto round_trip = [&](std::span<const char* const> statements, const char* id) {
    for (const char* sql : statements) {
      PQsendQueryPrepared(line, sql, sql == steps[1] ? 1 : 0, &id, nullptr, nullptr, 0);
    }
    PQpipelineSync(line);
    for (ExecStatusType status = PGRES_COMMAND_OK; status != PGRES_PIPELINE_SYNC;) {
      PGresult* const answer = PQgetResult(line);
      if (answer != nullptr) status = PQresultStatus(answer);
      PQclear(answer);
      expect(status != PGRES_FATAL_ERROR, "a statement failed");
    }
  };
  const auto cache = support::socket::connect_to(on.cache.address());
  expect(cache.send("set floor 0 0 1\r\n0\r\n") && cache.receive().starts_with("STORED"));
  PQenterPipelineMode(line);
  spread keys{1000};
  while (state.KeepRunning()) {
    round_trip(std::span{steps}.first(3), std::to_string(keys.next()).c_str());
    expect(cache.send("incr floor 1\r\n") && cache.receive().ends_with('\n'));
    round_trip(std::span{steps}.last(1), nullptr);
  }
}

void add_trigger_cost(const std::string& what, const char* test, bool durable) {
  add_plain_write("postgresql/bare write/" + what, "bare_posts", test, durable);
  add_plain_write("postgresql/foreign write/" + what, "posts", test, durable);
  times_the_cost("PostgreSQL: another program's write, with the triggers / without: " + what,
                 "postgresql/foreign write/" + what, "postgresql/bare write/" + what);
}

const bool registered = [] {
  add_reads(generated);
  add_reads(chinook);
  add("postgresql/miss", count_miss_trips);
  counter("PostgreSQL: round trips that a miss adds to the database", "postgresql/miss",
          "added database trips", 1);
  counter("PostgreSQL: round trips of a miss to memcached", "postgresql/miss", "memcached trips",
          2);

  add_trigger_cost("one row", "id = :id", true);
  add_trigger_cost("one row, no fsync", "id = :id", false);
  add_trigger_cost("10,000 rows", "id > 0 - :id", true);
  add("postgresql/write", write_through_larder);
  times_the_cost("PostgreSQL: single-row write with fsync / plain one with no triggers",
                 "postgresql/write", "postgresql/bare write/one row", 1.5);
  add("postgresql/write at the floor", write_at_the_floor);
  times_the_cost("PostgreSQL: the same with the least that a fence needs, by hand",
                 "postgresql/write at the floor", "postgresql/bare write/one row");
  return true;
}();

}  // namespace bench::postgresql
