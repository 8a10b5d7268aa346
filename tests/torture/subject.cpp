#include "torture/subject.hpp"

#include "support/sqlite_database.hpp"
#include "torture/checker.hpp"

#ifdef LARDER_WITH_POSTGRESQL
#include <larder/install.hpp>

#include "support/postgres_server.hpp"
#endif

#include <fmt/core.h>
#include <soci/soci.h>

#include <stdexcept>
#include <vector>

namespace torture {
namespace {

/// `key` is the engine's usual type for one. A trigger copies each note.
std::string tables(std::string_view key) {
  std::string script = fmt::format("CREATE TABLE owners(id {} PRIMARY KEY);", key);
  for (int owner = 0; owner < owner_count; ++owner) {
    script += fmt::format("INSERT INTO owners VALUES ({});", owner);
  }
  for (const char* name : {"items", "notes", "copies"}) {
    script += fmt::format(
        "CREATE TABLE {}(id {} PRIMARY KEY, owner BIGINT NOT NULL, slug TEXT NOT NULL UNIQUE, "
        "number BIGINT NOT NULL, body TEXT NOT NULL);",
        name, key);
  }
  return script + "CREATE VIEW copied_notes AS SELECT * FROM copies;";
}

constexpr std::string_view copy_the_note =
    "DELETE FROM copies WHERE id = new.id; "
    "INSERT INTO copies VALUES (new.id, new.owner, new.slug, new.number, new.body);";

class sqlite_subject final : public subject {
 public:
  explicit sqlite_subject(const std::string& journal_mode) : file_{journal_mode} {
    file_.outside(tables("INTEGER") +
                  fmt::format("CREATE TRIGGER added AFTER INSERT ON notes BEGIN {0} END;"
                              "CREATE TRIGGER changed AFTER UPDATE ON notes BEGIN {0} END",
                              copy_the_note));
  }

  [[nodiscard]] std::string url() const override { return file_.url(); }
  void write(const std::string& script) override { run("BEGIN IMMEDIATE;" + script + ";COMMIT"); }
  void vacuum() override { run("VACUUM"); }
  void checkpoint() override {
    constexpr std::array modes{"TRUNCATE", "PASSIVE", "RESTART"};
    run(fmt::format("PRAGMA wal_checkpoint({})", modes.at(checkpoints_++ % modes.size())));
  }

 private:
  /// SQLite's own wait for a busy file can lose to the workers for as long as it lasts.
  void run(const std::string& script) {
    for (int attempts = 1;; ++attempts) {
      try {
        return file_.outside("PRAGMA busy_timeout=50;" + script);
      } catch (const std::runtime_error& problem) {
        if (problem.what() != std::string_view{"database is locked"} || attempts == 1000) throw;
      }
    }
  }

  support::sqlite_database file_;
  std::size_t checkpoints_ = 0;
};

#ifdef LARDER_WITH_POSTGRESQL
class postgresql_subject final : public subject {
 public:
  postgresql_subject() {
    psql(tables("BIGINT") +
         fmt::format("CREATE FUNCTION copy_note() RETURNS trigger LANGUAGE plpgsql AS "
                     "$$ BEGIN {} RETURN NULL; END $$;"
                     "CREATE TRIGGER changed AFTER INSERT OR UPDATE ON notes "
                     "FOR EACH ROW EXECUTE FUNCTION copy_note()",
                     copy_the_note));
    larder::install(server_.url());
  }

  [[nodiscard]] std::string url() const override { return server_.url(); }
  void write(const std::string& script) override { psql(script); }
  void checkpoint() override { psql("CHECKPOINT"); }
  void vacuum() override { psql("VACUUM FULL items"); }
  [[nodiscard]] bool is_server() const override { return true; }
  void restart(bool crash) override {
    crash ? server_.crash() : server_.stop();
    server_.start();
  }

 private:
  void psql(const std::string& script) const {
    support::process running{std::vector<std::string>{
        support::postgres_server::program("psql"), "--no-psqlrc", "--quiet", "--command", script,
        server_.connect_string() + " options=-cclient_min_messages=warning"}};
    if (running.wait() != 0) throw std::runtime_error{"psql failed: " + script};
  }

  support::postgres_server server_;
};
#endif

}  // namespace

std::unique_ptr<subject> subject::create(const std::string& engine) {
  if (engine != "postgresql") {
    return std::make_unique<sqlite_subject>(engine == "wal" ? "wal" : "delete");
  }
#ifdef LARDER_WITH_POSTGRESQL
  return std::make_unique<postgresql_subject>();
#else
  throw std::runtime_error{"this build has no PostgreSQL engine"};
#endif
}

void subject::audit(board& shared) const {
  soci::session plain{is_server() ? url() : url().insert(url().find('/') + 2, "timeout=60 db=")};
  checker check{shared, nullptr, "the database", {0, edition_id}};
  std::vector<item> all;
  item row;
  soci::statement select =
      (plain.prepare << "SELECT * FROM items UNION ALL SELECT * FROM copies", soci::into(row.id),
       soci::into(row.owner), soci::into(row.slug), soci::into(row.number), soci::into(row.body));
  for (select.execute(); select.fetch();) all.push_back(row);
  check.expect(all);
}

}  // namespace torture
