// `larder sql --jsonl`.

#include "running.hpp"

#include <catch2/catch.hpp>

namespace tool_tests::line_protocol {

using Catch::Contains;
using namespace std::string_literals;

TEST_CASE("each request has its answer before the next is sent") {
  const sample data;
  dialogue shell{dialogue::over::socket, {"sql", data.url(), "--jsonl"}};
  const auto ask = [&](const std::string& line) {
    shell.send(line + '\n');
    return json::parse(shell.read_through("\n"));
  };
  const std::string read = R"({"sql": "select v from t where id = :id", "params": [1]})";
  CHECK(ask(read) == R"({"columns": ["v"], "rows": [["a"]], "cache": "miss"})"_json);
  CHECK(ask(read) == R"({"columns": ["v"], "rows": [["a"]], "cache": "hit"})"_json);
  CHECK(ask(R"({"sql": "update t set v = 'z' where id = 1 returning id"})") ==
        R"({"columns": ["id"], "rows": [[1]], "cache": "write", "changed": 1})"_json);
  CHECK(ask(read) == R"({"columns": ["v"], "rows": [["z"]], "cache": "miss"})"_json);
  CHECK_THAT(ask(R"json({"sql": "select random()"})json")["reason"], Contains("random"));
  CHECK_THAT(ask(R"({"sql": "select * from absent"})")["error"], Contains("absent"));
  CHECK(ask(R"({"sql": "delete from t"})") == R"({"cache": "write", "changed": 2})"_json);
}

TEST_CASE("every form of value comes back as it was sent, on a miss and on a hit") {
  const json values = R"([null, 0, -9223372036854775808, 9223372036854775807, 1.0, 0.1, 1e300,
      5e-324, "", "é😀\"\\\n\u0000\u007f", {"blob": ""}, {"blob": "00ff"}, {"text": "fffe"},
      {"text": "eda080"}, {"real": "inf"}, {"real": "-inf"}])"_json;
  std::string sql = "select ?";
  for (std::size_t i = 1; i < values.size(); ++i) sql += ", ?";
  const std::string line = json{{"sql", sql}, {"params", values}}.dump() + '\n';
  const json answers = run({"sql", "sqlite3://:memory:", "--jsonl"}, line + line).answers();
  CHECK(answers[0]["rows"][0].dump() == values.dump());
  CHECK(answers[1]["rows"][0].dump() == values.dump());
  CHECK(answers[1]["cache"] == "hit");
}

TEST_CASE("a malformed request is told what is wrong, runs nothing, and the shell goes on") {
  const auto with = [](const std::string& params) {
    return R"({"sql": "update t set v = ?", "params": )" + params + "}";
  };
  const std::vector<std::pair<std::string, std::string>> cases{
      {"delete from t", "bad JSON at byte 1"},
      {R"({"sql": "delete from t")", "unexpected end of input"},
      {R"({"sql": "delete from t"} {})", "expected end of input"},
      {"{\"sql\": \"delete from t\"}\0 x"s, "NUL"},
      {"{\"sql\": \"delete from t -- \xff\"}", "UTF-8"},
      {R"({"sql": "delete from t\u0000 where id = 1"})", "NUL"},
      {R"(["delete from t"])", "must be an object"},
      {"null", "must be an object"},
      {R"({"query": {"sql": "delete from t"}})", R"(has no "sql")"},
      {R"({"sql": 1})", "must be a string"},
      {R"({"sql": " "})", "is empty"},
      {R"({"sql": "select 1", "sql": "delete from t"})", "twice"},
      {with("[]"), "takes 1 parameter(s), but 0"},
      {with("[1, 2]"), "takes 1 parameter(s), but 2"},
      {with(R"({"v": 1})"), "must be an array"},
      {with("[[1]]"), "parameter 1 must be"},
      {with("[1, {}]"), "parameter 2 must be"},
      {with(R"([{"blob": 1}])"), "parameter 1 must be"},
      {with(R"([{"blob": "00", "text": "00"}])"), "parameter 1 must be"},
      {with(R"([{"blob": "0"}])"), "hexadecimal"},
      {with(R"([{"blob": "0g"}])"), "hexadecimal"},
      {with(R"([{"real": "1x"}])"), "not a real"},
      {with(R"([{"date": "2020"}])"), "blob, text or real"},
      {with("[9223372036854775808]"), "64 bits"},
      {with("[-99999999999999999999]"), "64 bits"},
      {with("[1e999]"), "too large"},
      {with(R"(["private\x"])"), "backslash"},
      {R"({"sql": "delete from t", "x": )" + std::string(1'000'000, '['), "limit of 32 levels"},
  };
  std::string input;
  for (const auto& each : cases) input += each.first + '\n';
  const sample data;
  const outcome ran = run({"sql", data.url(), "--jsonl"}, input + R"({"sql": "select v from t"})");
  const json answers = ran.answers();
  REQUIRE(answers.size() == cases.size() + 1);
  for (std::size_t i = 0; i < cases.size(); ++i) {
    CHECK_THAT(answers[i].value("error", answers[i].dump()), Contains(cases[i].second));
  }
  CHECK(answers.back()["rows"] == R"([["a"], ["b"]])"_json);
  CHECK_THAT(ran.out, !Contains("private"));
  CHECK(ran.code == 0);
}

TEST_CASE("a line past the limit is refused before it ends, and the next one is answered") {
  dialogue shell{dialogue::over::socket, {"sql", "sqlite3://:memory:", "--jsonl"}};
  const std::string mebibyte(1U << 20U, 'x');
  for (int i = 0; i < 129; ++i) shell.send(mebibyte);
  CHECK_THAT(shell.read_through("\n"), Contains("limit of 128 MiB"));
  shell.send("the rest of it\n{\"sql\": \"select 7\"}\n");
  CHECK_THAT(shell.read_through("\n"), Contains("[[7]]"));
}

TEST_CASE("lines as people save them give the same answers as clean ones") {
  const words command{"sql", "sqlite3://:memory:", "--jsonl"};
  const outcome clean = run(command, "{\"sql\": \"select 1\"}\n{\"sql\": \"select 2\"}\n");
  REQUIRE(clean.answers().size() == 2);
  CHECK(run(command,
            "\xEF\xBB\xBF# a log\r\n\r\n  {\"sql\": \"select 1\", \"params\": null}\r\n \t\r\n"
            "-- more\n{\"at\": {\"sql\": [1, {}]}, \"sql\": \"select 2\"}")
            .out == clean.out);

  const outcome wide = run(command, "\xFF\xFE{\0}\0"s);
  CHECK(wide.code == 1);
  CHECK_THAT(wide.err, Contains("save it as UTF-8"));
}

TEST_CASE("a large result is one whole line") {
  const json answer = run({"sql", "sqlite3://:memory:", "--json"},
                          "with n(i) as (select 1 union all select i + 1 from n where i < 20000) "
                          "select i, 'é' || i from n")
                          .document();
  REQUIRE(answer["rows"].size() == 20'000);
  CHECK(answer["rows"].back() == R"([20000, "é20000"])"_json);
}

}  // namespace tool_tests::line_protocol
