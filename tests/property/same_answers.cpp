// Whatever the schema and the statements, the cache changes no answer.

#include "property.hpp"
#include "random_sql.hpp"
#include "support/story.hpp"

#include <algorithm>

namespace same_answers {

using property::random_sql;
using namespace support;

struct outcome {
  std::string text;
  bool is_hit = false;
};

/// Rows are sorted, since connections may choose different plans for one select.
outcome run(const larder::sql_runner& on, const std::string& sql,
            const larder::parameters& arguments = {}) {
  try {
    const larder::answer got = on.run(sql, arguments);
    std::vector<std::string> lines{"changed " + std::to_string(got.changed)};
    for (const larder::row& each : got.rows) {
      std::string& line = lines.emplace_back();
      for (const larder::value& cell : each) line += literal(cell) + ',';
    }
    std::ranges::sort(lines);
    std::string text;
    for (const larder::column_info& column : got.rows.columns())
      text += std::string{column.name} + ',';
    for (const std::string& line : lines) text += ' ' + line;
    return {text, got.cache == larder::origin::hit};
  } catch (const soci::soci_error& problem) {
    return {problem.what()};
  }
}

/// A file that two processes use through the cache, and its twin that is never cached.
class twins {
 public:
  explicit twins(setup chosen) : place_{chosen} { uncached_.set_caching(false); }

  void write(const std::string& sql) {
    RC_LOG() << sql << ";\n";
    const std::string expected = run(twin_, sql).text;
    RC_ASSERT(run(writer_, sql).text == expected);
  }

  /// Returns whether the writer's read was a hit.
  bool read(const std::string& sql, const std::string& operand) {
    larder::parameters arguments;
    if (sql.find("?1") != std::string::npos)
      arguments.add(twin_.query("SELECT " + operand).one()[0]);
    const std::string expected = run(twin_, sql, arguments).text;
    const outcome own = run(writer_, sql, arguments);
    const bool committed = !twin_.in_transaction();
    const std::string others = committed ? run(reader_, sql, arguments).text : expected;
    if (own.text != expected || others != expected)
      RC_LOG() << sql << " -- with " << operand << '\n';
    RC_ASSERT(own.text == expected);
    RC_ASSERT(others == expected);
    return own.is_hit;
  }

 private:
  larder::database open() const { return place_.open({.scopes = {"t.b", "t.c", "u.c"}}); }

  world place_;
  larder::session writer_{open()};
  larder::database reader_ = open();
  larder::database uncached_{"sqlite3://:memory:"};
  larder::session twin_{uncached_};
};

TEST_CASE("random schemas, statements and transactions give the same answers with no cache") {
  const setup chosen = GENERATE(setup{engine::sqlite_wal, store::in_process},
                                setup{engine::sqlite_journal, store::memcached},
                                setup{engine::sqlite_wal, store::memcached_alone});
  INFO(chosen);
  const auto seeds = rc::gen::noShrink(rc::gen::resize(100, rc::gen::arbitrary<std::uint64_t>()));
  std::size_t hits_after_writes = 0;
  property::holds(chosen.cache == store::in_process ? 60 : 15, [&] {
    twins both{chosen};
    const auto salt = static_cast<std::uint64_t>(chosen.cache);
    random_sql fixed{*seeds + salt};
    for (const std::string& sql : fixed.schema()) both.write(sql);
    std::vector<std::pair<std::string, std::string>> selects(12);
    for (auto& each : selects) each = {fixed.select(), fixed.literal()};
    for (const auto& [sql, operand] : selects) both.read(sql, operand);

    for (const std::uint64_t seed :
         *rc::gen::resize(50, rc::gen::container<std::vector<std::uint64_t>>(seeds))) {
      random_sql next{seed};
      const std::size_t kind = next.below(20);
      both.write(kind == 0  ? next.definition()
                 : kind < 4 ? next.transaction_control()
                            : next.write());
      for (const auto& [sql, operand] : selects)
        hits_after_writes += both.read(sql, operand) ? 1U : 0U;
    }
  });
  CHECK(hits_after_writes > 0);
}

}  // namespace same_answers
