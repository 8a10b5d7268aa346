#include "random_sql.hpp"

#include <fmt/core.h>

namespace property {

std::string random_sql::pick(std::initializer_list<std::string_view> choices) {
  return std::string{choices.begin()[below(choices.size())]};
}

std::string random_sql::literal() {
  if (below(3) != 0) return pick({"1", "2", "'a'", "9007199254740993"});
  return pick({"NULL", "'1'", "'01'", "' 2'", "1.0", "'1.0'", "1.5", "'1.5'", "'A'", "'a '",
               "x'61'", "''", "-1", "9007199254740992.0"});
}

std::string random_sql::piece(std::string_view name) {
  if (name == "table") return pick({"t", "t", "t", "u"});
  if (name == "col") return pick({"a", "b", "c"});
  if (name == "value") return literal();
  if (name == "operand") return below(3) == 0 ? "?1" : literal();
  if (name == "or") return pick({"", "", "OR REPLACE", "OR REPLACE", "OR FAIL", "OR ROLLBACK"});
  if (name == "type") {
    return pick({"INTEGER", "INTEGER", "INT", "TEXT", "", "NUMERIC", "REAL", "BLOB",
                 "TEXT COLLATE NOCASE", "TEXT COLLATE RTRIM"});
  }
  if (name == "key") {
    return pick({")", ", PRIMARY KEY (a))", ", PRIMARY KEY (a))",
                 ", PRIMARY KEY (a DESC), UNIQUE (b))", ", PRIMARY KEY (b, a))",
                 ", PRIMARY KEY (b)) WITHOUT ROWID", ", PRIMARY KEY (b, a)) WITHOUT ROWID",
                 ", PRIMARY KEY (a COLLATE NOCASE), UNIQUE (b)) WITHOUT ROWID"});
  }
  if (name == "one row") return pick({"a = <value>", "b = <value>", "c = <value>"});
  return pick({"<col> = <operand>", "<col> = <operand>", "<operand> = <col>",
               "a = <operand> AND b = <value>", "(<col> = <operand> AND <col> IS NOT NULL)",
               "<col> = <operand> OR <col> = <value>", "<col> BETWEEN 0 AND <col> = <operand>",
               "NOT <col> = <operand>", "<col> = <operand> COLLATE NOCASE", "<col> >= <operand>"});
}

std::string random_sql::expand(std::string_view pattern) {
  std::string text{pattern};
  for (std::size_t open = 0; (open = text.find('<', open)) != std::string::npos;) {
    const std::size_t size = text.find('>', open) - open;
    text.replace(open, size + 1, piece(text.substr(open + 1, size - 1)));
  }
  return text;
}

std::vector<std::string> random_sql::schema() {
  // The two tables are often alike, which lets SQLite copy rows between them unread.
  std::string shape;
  std::string third;
  std::vector<std::string> all;
  const std::size_t style = below(4);
  for (const std::string table : {"t", "u"}) {
    if (shape.empty() || below(2) == 0) {
      shape = expand("(a <type>, b <type><key>");
      third = expand("c <type>" + pick({"", " DEFAULT 1", " DEFAULT '01'", " AS (a)"}));
    }
    const bool added_later = style == 0;
    std::string columns = shape;
    if (!added_later) columns.insert(columns.find(", b"), ", " + third);
    all.push_back(fmt::format("CREATE TABLE {}{}", table, columns));
    for (int row = 0; row < 3; ++row) {
      all.push_back(expand("INSERT INTO " + table + "(a, b) VALUES (<value>, <value>)"));
    }
    if (added_later) all.push_back(fmt::format("ALTER TABLE {} ADD {}", table, third));
  }
  all.push_back(expand("CREATE VIEW v AS SELECT b AS a, c AS b, a AS c FROM <table>"));
  all.push_back(definition());
  return all;
}

std::string random_sql::select() {
  return expand(pick(
      {"SELECT a, b, c FROM <table> WHERE <where>", "SELECT a, b, c FROM <table> WHERE <where>",
       "SELECT * FROM t AS u WHERE <col> = <operand>",
       "SELECT count(*) FROM <table> WHERE <col> = <operand>",
       "SELECT a, b, c FROM v WHERE <where>", "SELECT t.a FROM t JOIN u USING (<col>)",
       "SELECT b, (SELECT count(*) FROM <table>) FROM t WHERE <where>"}));
}

std::string random_sql::write() {
  return expand(pick(
      {"INSERT <or> INTO <table>(a, b) VALUES (<value>, <value>)",
       "INSERT <or> INTO <table>(a, b, c) VALUES (<value>, <value>, <value>)",
       "INSERT <or> INTO <table>(a, b) VALUES (<value>, <value>), (<value>, <value>)",
       "INSERT INTO t(a, b) VALUES (<value>, 1) ON CONFLICT DO UPDATE SET c = <value>",
       "INSERT INTO t SELECT * FROM u", "UPDATE <or> <table> SET <col> = <value> WHERE <one row>",
       "UPDATE <or> <table> SET <col> = <col> WHERE <one row> RETURNING 1",
       "UPDATE <or> <table> SET <col> = <value>", "DELETE FROM <table> WHERE <one row>",
       "DELETE FROM <table> WHERE <one row>", "DELETE FROM <table>"}));
}

std::string random_sql::transaction_control() {
  return pick(
      {"BEGIN", "COMMIT", "COMMIT", "ROLLBACK", "SAVEPOINT s", "RELEASE s", "ROLLBACK TO s"});
}

std::string random_sql::definition() {
  constexpr std::string_view updating_trigger =
      "CREATE TRIGGER g AFTER INSERT ON t BEGIN "
      "UPDATE <table> SET <col> = new.<col> WHERE <one row>; END";
  return expand(
      pick({"CREATE UNIQUE INDEX i ON <table>(<col>)", "DROP INDEX i", updating_trigger,
            "CREATE TRIGGER h BEFORE DELETE ON u BEGIN DELETE FROM t WHERE a = old.b; END",
            "ALTER TABLE <table> ADD d DEFAULT <value>", "VACUUM",
            "DROP VIEW v; CREATE VIEW v AS SELECT a, b, c FROM <table>"}));
}

}  // namespace property
