// `explain`, `status`, `invalidate` and `install`, and what all commands share.

#include "running.hpp"
#include "support/blog.hpp"
#include "support/socket.hpp"

#include <larder/install.hpp>

#include <catch2/catch.hpp>

#include <filesystem>

namespace tool_tests::commands {

using Catch::Contains;

/// A service that is running, and the tool pointed at its cache.
struct service : support::blog {
  explicit service(support::setup chosen = {support::engine::sqlite_wal, support::store::memcached})
      : blog{chosen} {}

  outcome tool(words arguments) const {
    arguments.insert(arguments.begin() + 1,
                     {data().url(), "--prefix", options().prefix, "--cache-timeout", "10000"});
    for (const auto* server : servers()) arguments.push_back("--memcached=" + server->address());
    return run(arguments);
  }

  /// Reads a post, a user and a count in a named namespace, and names those that ran SQL.
  std::string reloaded() {
    selects();
    CHECK(posts.find(1)->slug == "a");
    std::string names = selects() > 0 ? "post " : "";
    CHECK(users.find(1)->name == "ann");
    names += selects() > 0 ? "user " : "";
    CHECK(users.select().in_namespace("n").count() == 2);
    return names + (selects() > 0 ? "named" : "");
  }
};

TEST_CASE("explain says where a read lives, or why it is not cached") {
  const service app;
  const outcome row = app.tool({"explain", "select * from posts where id = ?", "--json"});
  CHECK(row.code == 0);
  CHECK(row.document()["lives_in"] == "posts:Object");

  const outcome joined =
      app.tool({"explain", "select 1 from posts join users on users.id = user_id"});
  CHECK_THAT(joined.out, Contains("yes") && Contains("posts:Objects") && Contains("users:Objects"));

  const outcome scoped = app.tool({"explain", "select * from posts where user_id = ?", "--scope",
                                   "posts.user_id", "--params", "[7]"});
  CHECK_THAT(scoped.out, Contains("user_id"));

  const outcome random = app.tool({"explain", "select random()"});
  CHECK(random.code == 3);
  CHECK_THAT(random.out, Contains("random"));
  CHECK(app.tool({"explain", "select * from absent"}).code == 1);
  CHECK(app.tool({"explain", "select ?", "--params", "[1"}).code == 2);
}

TEST_CASE("explain never runs a write") {
  const sample data;
  const std::string before = contents_of(data.path());
  const outcome told = run({"explain", data.url(), "delete from t", "--json"});
  CHECK(told.code == 0);
  CHECK_THAT(told.document()["bumps"].dump(), Contains("t:Objects"));
  for (const char* sql : {"drop table t", "pragma user_version = 5", "select 1; delete from t",
                          "with x as (select 1) delete from t returning id", "vacuum"}) {
    run({"explain", data.url(), sql});
  }
  CHECK(data.values() == "ab");
  CHECK((contents_of(data.path()) == before));
}

TEST_CASE("status shows a service's generations, and leaves its cache alone") {
  service app;
  app.reloaded();
  const auto posts_table = [&] { return app.tool({"status", "--json"}).document()["tables"][0]; };
  const json before = posts_table();
  REQUIRE(before["name"] == "posts");
  const outcome shown = app.tool({"status"});
  CHECK(shown.code == 0);
  CHECK_THAT(shown.out, Contains(" up, token ") && Contains("agrees") &&
                            Contains(before["object"].get<std::string>()));
  CHECK(app.reloaded().empty());
  app.db.execute("update posts set likes = 0");
  CHECK(posts_table()["object"] != before["object"]);
}

TEST_CASE("status exits with 3 when a server is down") {
  const sample data;
  support::memcached_server server;
  server.stop();
  const outcome shown = run({"status", data.url(), "--memcached", server.address(), "--json"});
  CHECK(shown.code == 3);
  CHECK(shown.document()["servers"][0]["up"] == false);
  CHECK(run({"invalidate", data.url(), "--memcached", server.address(), "--namespace=n"}).code ==
        1);
}

TEST_CASE("invalidate drops what it is told to in a running service, and no more") {
  service app;
  app.reloaded();
  CHECK(app.tool({"invalidate", "--table", "posts"}).out == "invalidated table posts\n");
  CHECK(app.reloaded() == "post ");
  CHECK(app.tool({"invalidate", "--namespace", "n", "--json"}).document()["namespaces"][0] == "n");
  CHECK(app.reloaded() == "named");
  CHECK(app.tool({"invalidate", "--all"}).code == 0);
  CHECK(app.reloaded() == "post user named");
  CHECK(app.tool({"invalidate"}).code == 2);
  CHECK_THAT(app.tool({"invalidate", "--table", "absent"}).err, Contains("no table named absent"));
  CHECK(app.reloaded().empty());
}

TEST_CASE("invalidate reaches a cache in the process, or says that it cannot") {
  service app{{support::engine::sqlite_wal, support::store::in_process}};
  app.reloaded();
  CHECK(app.tool({"invalidate", "--namespace", "n"}).code == 2);
  CHECK(app.tool({"invalidate", "--all"}).code == 0);
  CHECK(app.reloaded() == "post user named");
}

TEST_CASE("only sql creates a missing file") {
  const support::scratch_folder folder;
  const char* const form = GENERATE("sqlite3://PATH", R"(sqlite3://db="PATH" timeout=1)",
                                    "sqlite3://file:PATH?cache=private");
  const std::string url = replaced(form, "PATH", folder / "no such.db");
  for (const words& command : {words{"status", url}, words{"explain", url, "select 1"},
                               words{"invalidate", url, "--all"}, words{"replay", url, "-"}}) {
    const outcome ran = run(command, "select 1");
    CHECK(ran.code == 1);
    CHECK_THAT(ran.err, Contains("no such.db"));
  }
  CHECK(run({"install", url}).code == 0);
  CHECK(std::filesystem::is_empty(folder / ""));
  CHECK(run({"sql", url}, "create table t(v)").code == 0);
  CHECK(run({"status", url}).code == 0);
  CHECK(run({"replay", url, "-"}, "select * from t").code == 0);
}

TEST_CASE("install and uninstall print their SQL without a database") {
  CHECK(run({"install", "--print"}).out == larder::install_script());
  CHECK(run({"uninstall", "--print", "--json"}).document()["sql"] == larder::uninstall_script());
  CHECK(run({"install"}).code == 2);
}

#ifdef LARDER_WITH_POSTGRESQL
TEST_CASE("on PostgreSQL the commands reach a running service, and install turns caching on") {
  service app{{support::engine::postgresql, support::store::memcached}};
  const std::string url = app.data().url();
  const auto is_reloaded = [&](const std::string& name) {
    return support::eventually([&] { return app.reloaded().starts_with(name); });
  };
  const auto is_warm = [&] { return support::eventually([&] { return app.reloaded().empty(); }); };
  REQUIRE(is_warm());
  const outcome shown = app.tool({"status", "--json"});
  CHECK(shown.document()["engine"] == "postgresql");
  CHECK_THAT(shown.out, Contains("posts"));
  CHECK(app.tool({"invalidate", "--table", "posts"}).code == 0);
  CHECK(is_reloaded("post"));
  CHECK(is_warm());

  const words explain{"explain", "select * from posts where id = $1"};
  CHECK(run({"uninstall", url}).out == "uninstalled\n");
  const outcome refused = app.tool(explain);
  CHECK(refused.code == 2);
  CHECK_THAT(refused.err, Contains("larder install"));
  CHECK(run({"install", url, "--json"}).document()["result"] == "installed");
  CHECK(support::eventually([&] { return app.tool(explain).code == 0; }));

  app.db.execute("create table late(id int)");
  CHECK_THAT(app.tool({"status"}).out, Contains("not cached:      late lacks larder's triggers"));
  app.db.execute(
      "do $$ begin create role guest login; exception when duplicate_object then end $$");
  const std::string as_guest = url + " user=guest";
  CHECK(run({"install", as_guest, "--json"}).document()["uncached"] == json::array({"late"}));
  CHECK(run({"install", url}).out == "installed\n");

  const outcome script = run({"sql", url, "--json"},
                             "create function one() returns int language plpgsql as $$\n"
                             "begin return 1; end;\n$$;\nselect one(), true, 1.50");
  CHECK(script.answers().back()["rows"] == R"([[1, true, "1.50"]])"_json);
}
#endif

TEST_CASE("each command has help, and a bad command line exits with 2") {
  for (const char* name :
       {"sql", "explain", "status", "invalidate", "replay", "install", "uninstall"}) {
    const outcome help = run({name, "--help"});
    CHECK(help.code == 0);
    CHECK_THAT(help.out, Contains("--json") && Contains("Exit codes"));
  }
  for (const words& wrong : {words{}, words{"sqll"}, words{"sql"}, words{"sql", "app.db"},
                             words{"sql", "sqlite3://:memory:", "--local-bytes", "much"},
                             words{"sql", "sqlite3://:memory:", "--prefix", "a b"}}) {
    CHECK(run(wrong).code == 2);
  }
  CHECK_THAT(run({"sql", "sqlite3://:memory:", "--jsnol"}).err, Contains("--jsnol"));
  CHECK(run({"status", "app.db", "--json"}).document().contains("error"));
}

TEST_CASE("no output shows a password") {
  // Each URL is malformed or names an empty folder of sockets, so none connects anywhere.
  const support::scratch_folder empty;
  const char* const form =
      GENERATE("postgresql://HOST password=hunter2", "postgresql://HOST password=a hunter2",
               "postgresql://HOST password = 'hunter2", "postgres://me:hunter2%zz@/db?HOST",
               "postgresql://me:hunter2%zz@/db?HOST", "HOST password=hunter2");
  const std::string url = replaced(form, "HOST", "host=" + empty / "");
  for (const words& command :
       {words{"sql", url}, words{"status", url, "--json"}, words{"install", url},
        words{"replay", "sqlite3://:memory:", url}, words{url},
        words{"status", "sqlite3://:memory:", url}, words{"sql", "x", "--local-bytes", url}}) {
    const outcome ran = run(command);
    CHECK(ran.code != 0);
    CHECK_THAT(ran.out + ran.err, Contains("larder: ") && !Contains("hunter2"));
  }
}

}  // namespace tool_tests::commands
