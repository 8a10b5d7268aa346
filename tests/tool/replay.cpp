// `larder replay`.

#include "running.hpp"

#include <catch2/catch.hpp>

#include <csignal>
#include <filesystem>

namespace tool_tests::replay {

using Catch::Contains;

json counts_of(const json& report, const std::string& sql) {
  for (const json& each : report["statements"]) {
    if (each["sql"] == sql) return {each["hits"], each["misses"], each["bypasses"], each["writes"]};
  }
  return nullptr;
}

TEST_CASE("replay reports each statement of a script or of JSON lines") {
  const words statements{"select v from t where id = 1",      "select v from t where id = 1",
                         "update t set v = 'x' where id = 2", "select v from t where id = 1",
                         "select v from t where id = 2",      "select random()"};
  const bool as_json = GENERATE(false, true);
  std::string log = "\xEF\xBB\xBF-- Monday\r\n\r\n";
  for (const std::string& sql : statements) {
    log += (as_json ? json{{"sql", sql}}.dump() : sql + ';') + "\r\n";
  }
  const sample data{GENERATE("wal", "delete")};
  const outcome ran = run({"replay", data.url(), "-", "--json"}, log);
  const json report = ran.document();
  CHECK(ran.code == 0);
  CHECK(report["requests"] == 6);
  CHECK(report["hit_ratio"] == 0.4);
  CHECK(report["saved_seconds"] > 0);
  CHECK(counts_of(report, "select v from t where id = ?") == json{2, 2, 0, 0});
  CHECK(counts_of(report, "update t set v = ? where id = ?") == json{0, 0, 0, 1});
  CHECK(counts_of(report, "select random()") == json{0, 0, 1, 0});
  CHECK_THAT(run({"replay", data.url(), "-", "--top", "2"}, log).out,
             Contains("40.0% of 5 reads") && Contains("50.0%") && Contains("1 more statement"));
  CHECK_FALSE(std::filesystem::exists(data.path() + "-wal"));
  CHECK(data.values() == "ab");
}

TEST_CASE("replay sees commits that are only in the WAL, and leaves both files as they were") {
  const sample data;
  {
    dialogue killed{dialogue::over::socket, {"sql", data.url()}};
    killed.send("create table recent(v);\n");
    killed.read_through("write");
  }
  const auto files = [&] { return contents_of(data.path()) + contents_of(data.path() + "-wal"); };
  const std::string before = files();
  REQUIRE(contents_of(data.path()).find("recent") == std::string::npos);
  CHECK(run({"replay", data.url(), "-"}, "insert into recent values (1); drop table t").code == 0);
  CHECK((files() == before));
}

TEST_CASE("a log cannot reach the user's files") {
  const sample data;
  const std::string other = data.path() + ".other";
  const outcome ran =
      run({"replay", data.url(), "-", "--json"},
          "attach '" + data.path() + "' as real; delete from real.t; vacuum into '" + other + "'");
  CHECK(ran.document()["failed"] == 3);
  CHECK(data.values() == "ab");
  CHECK_FALSE(std::filesystem::exists(other));
}

TEST_CASE("replay keeps the URL's settings") {
  sample data;
  data.file.outside("create table child(t_id references t)");
  const std::string log = "insert into child values (9)";
  CHECK(run({"replay", data.url(), "-"}, log).code == 0);
  CHECK(run({"replay", "sqlite3://foreign_keys=on db=" + data.path(), "-"}, log).code == 1);
}

TEST_CASE("replay goes on after failures, and names their lines") {
  const sample data;
  const outcome ran = run({"replay", data.url(), "-", "--json"},
                          "{\"sql\": \"wrong\"}\n\n{broken\n{\"sql\": \"select 1\"}\n");
  const json report = ran.document();
  CHECK(ran.code == 1);
  CHECK(report["failed"] == 2);
  CHECK(report["errors"][1]["line"] == 3);
  CHECK(report["statements"].size() == 1);
  CHECK_THAT(run({"replay", data.url(), "-"}, R"([{"sql": "select 1"}])").err,
             Contains("each line must be an object"));
  CHECK_THAT(run({"replay", data.url(), "absent.log"}).err, Contains("cannot read absent.log"));
  CHECK_THAT(run({"replay", data.url(), "-"}, "\n").err, Contains("no requests"));
  CHECK(run({"replay", "postgresql://host=" + data.path(), "-"}).code == 2);
}

TEST_CASE("replay removes its copy, even when it is interrupted") {
  const sample data;
  const support::scratch_folder temporary;
  const words environment{"TMPDIR=" + temporary / ""};
  CHECK(run({"replay", data.url(), "-"}, "delete from t", environment).code == 0);
  CHECK(std::filesystem::is_empty(temporary / ""));

  dialogue slow{dialogue::over::socket, {"replay", data.url(), "-"}, environment};
  REQUIRE(support::eventually([&] {
    const std::filesystem::directory_iterator made{temporary / ""};
    return made != end(made) && exists(made->path() / "copy.db");
  }));
  slow.program().signal(SIGTERM);
  CHECK(slow.program().wait() == 128 + SIGTERM);
  CHECK(std::filesystem::is_empty(temporary / ""));
}

}  // namespace tool_tests::replay
