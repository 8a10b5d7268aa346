// `larder sql` with a script, and at a terminal.

#include "running.hpp"

#include <catch2/catch.hpp>

#include <filesystem>

namespace tool_tests::shell {

using Catch::Contains;
using Catch::StartsWith;

TEST_CASE("rows are aligned by their width on screen, and cannot control the terminal") {
  const outcome ran = run({"sql", "sqlite3://:memory:"},
                          "select '日本' as \"a\tb\", 7 as n, null as z union all "
                          "select char(27) || '[2J' || char(10), 1.5, x'00ff' union all "
                          "select char(155, 8238), -100, cast(x'ff' as text)",
                          {"LC_ALL=C"});
  CHECK_THAT(ran.out, StartsWith("a\\tb         | n    | z\n"
                                 "-------------+------+--------\n"
                                 "日本         |    7 | NULL\n"
                                 "\\x1b[2J\\n    |  1.5 | x'00ff'\n"
                                 "\\u009b\\u202e | -100 | \\xff\n"
                                 "(3 rows, miss, "));
  CHECK_THAT(run({"sql", "sqlite3://:memory:"}, "select * from \"\x1b[2J\"").err,
             Contains("\\x1b[2J") && !Contains("\x1b"));
}

TEST_CASE("scripts as people save them give the same answers as clean ones") {
  const std::string script = R"(-- It's a script; with comments.
create table t(v); create table log(v);
create trigger noted after insert on t begin
  insert into log values (case when new.v is null then 'x;' else new.v end);
  insert into log values ('end;');
end; /* a comment;
   of two lines */
insert into t values ('two;
lines');

select v from log;
select v from log;
)";
  const words command{"sql", "sqlite3://:memory:", "--json"};
  const outcome clean = run(command, script);
  CHECK(clean.code == 0);
  REQUIRE(clean.answers().size() == 6);
  CHECK(clean.answers()[5] ==
        R"({"columns": ["v"], "rows": [["two;\nlines"], ["end;"]], "cache": "hit"})"_json);
  for (const std::string& saved :
       {"\xEF\xBB\xBF" + replaced(script, "\n", "\r\n"), "\n\n" + script + "\n;\n-- the end",
        script.substr(0, script.size() - 1), script.substr(0, script.size() - 2) + " -- no end"}) {
    CHECK(run(command, saved).out == clean.out);
  }
  CHECK(run(command, "select\n'a\r\nb'").document()["rows"][0][0] == "a\r\nb");
  CHECK_THAT(run(command, replaced(script, "\n", "\r")).err, Contains("CR alone"));
}

TEST_CASE("a script stops at its first error, and names the line") {
  const sample data;
  const std::string script =
      "update t set v = 'x' where id = 1;\n\n-- next\nselect\nnonsense;\n"
      "update t set v = 'y' where id = 2;";
  const outcome stopped = run({"sql", data.url()}, script);
  CHECK(stopped.code == 1);
  CHECK_THAT(stopped.out, StartsWith("(1 row changed, write, "));
  CHECK_THAT(stopped.err, Contains("line 4:") && Contains("nonsense"));
  CHECK(data.values() == "xb");
  CHECK(run({"sql", data.url(), "--keep-going"}, script).code == 1);
  CHECK(data.values() == "xy");
}

TEST_CASE("a script that was cut short is an error") {
  const auto [ending, message] = GENERATE(table<std::string, std::string>({
      {"select 'open;\nmore", "line 2: the input ends inside"},
      {"/* open\ndelete from t;", "line 2: the input ends inside"},
      {"create trigger g after insert on t begin select 1;", "line 2: the input ends inside"},
      {"begin; delete from t;", "rolled back"},
  }));
  const sample data;
  const outcome ran = run({"sql", data.url()}, "update t set v = 'x';\n" + ending);
  CHECK(ran.code == 1);
  CHECK_THAT(ran.err, Contains(message));
  CHECK(data.values() == "xx");
}

TEST_CASE("a statement of many lines, each with a semicolon, is read whole") {
  std::string script = "create table t(v); insert into t values ('')";
  for (int i = 0; i < 20'000; ++i) script += ",\n(';')";
  const outcome ran = run({"sql", "sqlite3://:memory:", "--json"}, script + ";\nwrong");
  CHECK(ran.answers()[1]["changed"] == 20'001);
  CHECK_THAT(ran.answers()[2]["error"], StartsWith("line 20002:"));
}

TEST_CASE("a piped statement runs as soon as its last line has come") {
  dialogue piped{dialogue::over::socket, {"sql", "sqlite3://:memory:", "--json"}};
  piped.send("select 'a long first line of the statement',\n2;\n");
  CHECK_THAT(piped.read_through("\n"), Contains("statement\",2]]"));
}

TEST_CASE("at a terminal there is editing, history that lasts, and Ctrl-C") {
  const sample data;
  const support::scratch_folder home;
  const words environment{"TERM=xterm", "HOME=" + home / "", "LARDER_HISTORY=" + home / "history"};
  {
    dialogue person{dialogue::over::terminal, {"sql", data.url()}, environment};
    const auto type = [&](const std::string& prompt, const std::string& keys) {
      std::string before = person.read_through(prompt);
      // A Ctrl-C that comes between an echo and the next read interrupts nothing.
      const std::string state = "/proc/" + std::to_string(person.program().id()) + "/stat";
      REQUIRE(support::eventually([&] { return Contains(") S ").match(contents_of(state)); }));
      person.send(keys);
      return before;
    };
    type("larder> ", "elect v\x01s\n");  // Ctrl-A goes to the start of the line.
    type("...> ", "from t where id = 2;\n");
    CHECK_THAT(type("larder> ", "delete from t\n"), Contains("b\r\n(1 row, miss, "));
    type("...> ", "where");
    type("where", "\x03");
    type("larder> ", "select 'password hunter2' from nowhere;\n");
    CHECK_THAT(type("larder> ", "\x1b[A\n"), Contains("no such table"));
    person.read_through("(1 row, hit, ");
    type("larder> ", ".stats\n");
    CHECK_THAT(type("larder> ", "\x04"), Contains("50.0% of 2 reads"));
    CHECK(person.program().wait() == 0);
  }
  CHECK(data.values() == "ab");
  CHECK_THAT(contents_of(home / "history"), !Contains("hunter2"));
  CHECK(std::filesystem::status(home / "history").permissions() == std::filesystem::perms{0600});

  dialogue again{dialogue::over::terminal, {"sql", data.url()}, environment};
  again.read_through("larder> ");
  again.send("\x1b[A\n");
  CHECK_THAT(again.read_through("(1 row, "), Contains("-\r\nb\r\n"));
}

}  // namespace tool_tests::shell
