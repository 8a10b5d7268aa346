#include "compare.hpp"

#include <soci/sqlite3/soci-sqlite3.h>
#ifdef LARDER_WITH_POSTGRESQL
#include <soci/postgresql/soci-postgresql.h>
#endif
#include <catch2/catch.hpp>

namespace differential {
namespace {

void compare(support::setup chosen, const program& body, bool only_reads) {
  INFO(chosen);
  const shop theirs{chosen};
  shop ours{chosen};
  soci::session native{theirs.data().url()};
  if (chosen.is_sqlite()) native << "PRAGMA synchronous=OFF";
  const larder::database db = ours.open();
  soci::session cached{larder::backend(db), ""};
  for (const bool warm : {false, true}) {
    INFO((warm ? "warm" : "cold"));
    transcript expected;
    transcript found;
    body(native, expected);
    ours.selects();
    body(cached, found);
    REQUIRE_FALSE(expected.lines.empty());
    for (std::size_t i = 0; i < std::min(found.lines.size(), expected.lines.size()); ++i) {
      INFO("line " << i + 1);
      CHECK(found.lines[i] == expected.lines[i]);
    }
    CHECK(found.lines.size() == expected.lines.size());
    if (only_reads) CHECK((ours.selects() == 0) == warm);
  }
}

}  // namespace

void transcript::error_of(const std::function<void()>& attempt) {
  try {
    attempt();
    FAIL("it did not fail, after line " << lines.size());
  } catch (const soci::sqlite3_soci_error& problem) {
    (*this)("SQLite", problem.result(), static_cast<int>(problem.get_error_category()));
#ifdef LARDER_WITH_POSTGRESQL
  } catch (const soci::postgresql_soci_error& problem) {
    (*this)("PostgreSQL", problem.sqlstate(), static_cast<int>(problem.get_error_category()));
#endif
  } catch (const soci::soci_error& problem) {
    (*this)("SOCI", static_cast<int>(problem.get_error_category()));
  }
}

std::string transcript::shown(soci::indicator state) {
  return state == soci::i_ok ? "[ok]" : state == soci::i_null ? "[null]" : "[truncated]";
}

std::string transcript::shown(const std::tm& time) {
  return shown(std::vector{time.tm_year, time.tm_mon, time.tm_mday, time.tm_hour, time.tm_min,
                           time.tm_sec, time.tm_wday, time.tm_yday, time.tm_isdst});
}

std::string transcript::shown(const soci::row& cells) {
  std::string all;
  for (std::size_t i = 0; i < cells.size(); ++i) {
    const soci::data_type type = cells.get_properties(i).get_data_type();
    all += fmt::format(" {}:{}=", cells.get_properties(i).get_name(), static_cast<int>(type));
    if (cells.get_indicator(i) == soci::i_null) {
      all += "NULL";
    } else if (type == soci::dt_integer) {
      all += shown(cells.get<int>(i));
    } else if (type == soci::dt_long_long) {
      all += shown(cells.get<long long>(i));
    } else if (type == soci::dt_unsigned_long_long) {
      all += shown(cells.get<unsigned long long>(i));
    } else if (type == soci::dt_double) {
      all += shown(cells.get<double>(i));
    } else if (type == soci::dt_date) {
      all += shown(cells.get<std::tm>(i));
    } else {
      all += shown(cells.get<std::string>(i));
    }
  }
  return all;
}

const std::vector<support::setup>& setups() {
  static const std::vector<support::setup> chosen = [] {
    std::vector<support::setup> each = support::every_setup();
    std::erase_if(each, [](const support::setup& one) {
      return one.database == support::engine::sqlite_journal ||
             (one.cache != support::store::in_process &&
              one.cache != support::store::memcached_alone);
    });
    return each;
  }();
  return chosen;
}

shop::shop(support::setup chosen) : world{chosen} {
  data().define(fmt::format(R"(
      CREATE TABLE item (id {{serial}}, name VARCHAR(20) UNIQUE, stock SMALLINT CHECK (stock >= 0),
                         code BIGINT, price DOUBLE PRECISION, added {});
      INSERT INTO item (name, stock, code, price, added) VALUES
        ('apple', 3, 5000000000, 0.5, '2020-01-02 03:04:05'),
        ('bread', 0, -1, 2, '1999-12-31 23:59:59'),
        ('crème', 32767, 9223372036854775807, 1e20, '2024-02-29 00:00:00'),
        ('', 7, 0, -0.000015, '1969-07-20 20:17:40'),
        (NULL, NULL, NULL, NULL, NULL))",
                            chosen.is_sqlite() ? "DATETIME" : "TIMESTAMP"));
}

void same_on_both(support::setup chosen, const program& body) {
  compare(chosen, body, false);
}

void same_and_cached(support::setup chosen, const program& body) {
  compare(chosen, body, true);
}

}  // namespace differential
