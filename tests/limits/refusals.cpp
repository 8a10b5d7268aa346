// Input past a limit is refused with the reason, and changes nothing. The inputs are so large that
// work which grew faster than they do would never end.

#include "sql/statement.hpp"
#include "support/story.hpp"

#include <sys/mman.h>

namespace refusals {

using namespace support;
using Catch::Contains;

std::string repeated(std::string_view part, std::size_t times) {
  std::string text;
  for (; times > 0; --times) text += part;
  return text;
}

struct guarded : pantry {
  guarded() : pantry{{engine::sqlite_wal, store::in_process}} {
    play({step::cached, "SELECT grams FROM jars", "250"});
  }

  /// Checks too that the message is short, and that the data and the cache are as they were.
  template <class... Args>
  void refuses(const std::string& reason, std::string_view sql, const Args&... args) {
    std::string message = "it was not refused";
    try {
      db.run(sql, args...);
    } catch (const soci::soci_error& problem) {
      message = problem.what();
    }
    REQUIRE(message.size() < 1000);
    CHECK_THAT(message, Contains(reason));
    play({step::kept, "SELECT grams FROM jars", "250"});
  }
};

TEST_CASE("SQL past its limit of length is refused") {
  std::string sql = "DELETE FROM jars;";
  sql.resize(larder::sql::longest_sql + 1, ' ');
  guarded{}.refuses("over the limit of 64 MiB", sql);
}

TEST_CASE("a value past its limit of length is refused unread") {
  constexpr std::size_t size = 1'000'000'001;
  void* const unreadable = mmap(nullptr, size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  REQUIRE(unreadable != MAP_FAILED);
  guarded{}.refuses("over the limit of 1000000000 bytes", "UPDATE jars SET grams = ?",
                    std::string_view{static_cast<const char*>(unreadable), size});
  munmap(unreadable, size);
}

TEST_CASE("nesting and lists past the database's limits are refused") {
  constexpr std::size_t many = 100'000;
  guarded p;
  p.refuses("stack overflow",
            "SELECT 1 FROM jars WHERE " + repeated("(", many) + "id = 1" + repeated(")", many));
  p.refuses("too large", "SELECT 1 FROM jars WHERE id = 1" + repeated(" AND id = 1", many));
  p.refuses("too many terms", "SELECT 1" + repeated(" UNION SELECT 1", many));
  p.refuses("between 1 and 250000", "DELETE FROM jars WHERE id = ?250001", 1);
  p.refuses("takes 100001 parameter(s)",
            "DELETE FROM jars WHERE id IN (?" + repeated(",?", many) + ")");
}

TEST_CASE("a script with a fault anywhere in it changes nothing") {
  guarded p;
  p.refuses("NUL byte", "DELETE FROM jars" + std::string(1, '\0') + " WHERE id = 404");
  p.refuses("unrecognized token", "DELETE FROM jars; SELECT '" + repeated("open", 100'000));
  p.refuses("parameter(s)", "DELETE FROM jars; SELECT ?");
}

TEST_CASE("text that is made to slow a lexer is read in one pass") {
  const std::string_view part = GENERATE("/*", "$a$$b", "'", "[", "(", "e'\\", ";--\n", "1e+");
  INFO(part);
  const std::string text = "SELECT " + repeated(part, 200'000);
  for (const bool postgresql : {false, true}) {
    const larder::sql::dialect rules{.sqlite_tokens = !postgresql, .postgresql_tokens = postgresql};
    CHECK(larder::sql::split(text, rules).statements.size() == 1);
  }
}

}  // namespace refusals
