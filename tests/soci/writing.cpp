// Each way to write, and the session's own calls, on both backends.

#include "compare.hpp"

#include <catch2/catch.hpp>

#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/lsan_interface.h>

#include <optional>
#endif

namespace writing {

struct product {
  std::string name;
  int stock = -1;
  bool has_price = false;
};

}  // namespace writing

template <>
struct soci::type_conversion<writing::product> {
  using base_type = values;

  static void from_base(const values& cells, indicator /*state*/, writing::product& into) {
    into = {cells.get<std::string>("name", "?"), cells.get<int>("stock", -1),
            cells.get_indicator("price") == i_ok};
  }
  static void to_base(const writing::product& from, values& cells, indicator& state) {
    cells.set("name", from.name);
    cells.set("stock", from.stock);
    cells.set("price", 1.5, from.has_price ? i_ok : i_null);
    state = i_ok;
  }
};

namespace writing {

using namespace differential;
using soci::into;
using soci::use;

/// Reads the table twice, so that a write that came before must end an entry.
void show_items(soci::session& sql, transcript& saw) {
  for (int pass = 0; pass < 2; ++pass) {
    const soci::rowset<soci::row> all =
        (sql.prepare << "SELECT name, stock, code, price, added FROM item ORDER BY id");
    for (const soci::row& each : all) saw(each);
  }
}

void clear_new_items(soci::session& sql, transcript& saw) {
  show_items(sql, saw);
  sql << "DELETE FROM item WHERE id > 5";
  show_items(sql, saw);
}

TEST_CASE("use takes each type") {
  same_on_both(GENERATE(from_range(setups())), [](soci::session& sql, transcript& saw) {
    const std::string insert =
        "INSERT INTO item (name, stock, code, price, added) VALUES (:n, :s, :c, :p, :a)";
    const std::string name = "it's \"q\" :x \\ é";
    const char letter = 'z';
    const short small = 12;
    const int plain = 13;
    const long long large = INT64_MIN;
    const unsigned long long positive = INT64_MAX;
    const double price = 0.1 + 0.2;
    std::tm added{};
    added.tm_year = 121;
    added.tm_mday = 9;
    added.tm_sec = 7;
    sql << insert, use(name), use(small), use(large), use(price), use(added);
    sql << insert, use(letter), use(plain), use(positive), use(plain), use(added);
    soci::indicator null = soci::i_null;
    sql << insert, use(name, null), use(small, null), use(large, null), use(price, null),
        use(added, null);
    clear_new_items(sql, saw);
  });
}

TEST_CASE("a vector in use runs the statement for each element") {
  same_on_both(GENERATE(from_range(setups())), [](soci::session& sql, transcript& saw) {
    std::vector<std::string> names{"x", "y", "z"};
    std::vector<int> stocks{1, 2, 3};
    std::vector<soci::indicator> states{soci::i_ok, soci::i_null, soci::i_ok};
    soci::statement insert = (sql.prepare << "INSERT INTO item (name, stock) VALUES (:n, :s)",
                              use(stocks, states, "s"), use(names, "n"));
    saw(insert.execute(true));
    saw(insert.get_affected_rows());
    show_items(sql, saw);

    std::vector<std::string> with_duplicate{"p", "apple", "q"};
    soci::statement failing =
        (sql.prepare << "INSERT INTO item (name) VALUES (:n)", use(with_duplicate));
    saw.error_of([&] { failing.execute(true); });
    saw.error_of([&] {
      std::vector<int> too_few{1};
      sql << "INSERT INTO item (name, stock) VALUES (:n, :s)", use(names), use(too_few);
    });
    clear_new_items(sql, saw);
  });
}

TEST_CASE("values and type_conversion go both ways") {
  same_on_both(GENERATE(from_range(setups())), [](soci::session& sql, transcript& saw) {
    product next{"first", 4, true};
    soci::statement insert =
        (sql.prepare << "INSERT INTO item (name, stock, price) VALUES (:name, :stock, :price)",
         use(next));
    insert.execute(true);
    next = {"second", 5, false};
    insert.execute(true);
    sql << "UPDATE item SET stock = :stock + 1 WHERE name = :name", use(next);
    for (const product& each :
         soci::rowset<product>{(sql.prepare << "SELECT * FROM item ORDER BY id")}) {
      saw(each.name, each.stock, each.has_price);
    }
    sql << "SELECT * FROM item WHERE name = 'first'", into(next);
    saw(next.name, next.stock, next.has_price);
    clear_new_items(sql, saw);
  });
}

TEST_CASE("transactions commit and roll back, as objects and as SQL") {
  same_on_both(GENERATE(from_range(setups())), [](soci::session& sql, transcript& saw) {
    const auto look = [&] { saw(one<int>(sql, "SELECT stock FROM item WHERE id = 1")); };
    const auto add = [&] {
      sql << "UPDATE item SET stock = stock + 1 WHERE id = 1";
      look();
    };
    look();
    for (const bool commits : {false, true}) {
      {
        soci::transaction work{sql};
        add();
        if (commits) work.commit();
      }
      look();
      sql << "BEGIN";
      add();
      sql << "SAVEPOINT inner_part";
      add();
      sql << "ROLLBACK TO inner_part";
      look();
      sql << (commits ? "COMMIT" : "ROLLBACK");
      look();
    }
    sql.begin();
    add();
    sql.reconnect();
    saw(sql.is_connected());
    look();
  });
}

TEST_CASE("affected rows, new ids and RETURNING") {
  const auto chosen = GENERATE(from_range(setups()));
  same_on_both(chosen, [&](soci::session& sql, transcript& saw) {
    const auto affected = [&](const char* query) {
      soci::statement once = (sql.prepare << query);
      saw(once.execute(true));
      saw(once.get_affected_rows());
    };
    affected("UPDATE item SET stock = stock");
    affected("UPDATE item SET stock = 1 WHERE id = 99");
    affected("INSERT INTO item (name) VALUES ('x'), ('y')");
    long long number = 0;
    saw(sql.get_last_insert_id("item", number));
    saw(number);
    saw(sql.get_next_sequence_value("item_id_seq", number));
    saw(number);
    sql << "INSERT INTO item (name) VALUES ('z') RETURNING id", into(number);
    saw(number);
    if (!chosen.is_sqlite()) {
      affected("SELECT * FROM item");
      affected("SET application_name = 'shop'");
      affected("");
    }
    affected("DELETE FROM item WHERE id > 5");
    show_items(sql, saw);
  });
}

TEST_CASE("the DDL helpers spell the engine's own SQL") {
  const auto chosen = GENERATE(from_range(setups()));
  same_on_both(chosen, [&](soci::session& sql, transcript& saw) {
    const auto look = [&] {
      soci::row cells;
      sql << "SELECT * FROM made", into(cells);
      saw(cells);
    };
    {
      soci::ddl_type table = sql.create_table("made");
      table.column("a", soci::dt_integer)("not null").column("b", soci::dt_string, 9);
      table.column("c", soci::dt_double, 5, 2).column("d", soci::dt_date);
      table.column("e", soci::dt_long_long).column("f", soci::dt_blob).primary_key("made_key", "a");
    }
    sql << "INSERT INTO made (a, b, c) VALUES (1, " << sql.nvl() << "(NULL, 'x'), 2.5)";
    look();
    sql.add_column("made", "g", soci::dt_xml);
    sql.drop_column("made", "b");
    look();
    std::vector<std::string> names(20);
    sql.get_table_names(), into(names);
    saw(std::ranges::count(names, "made"), sql.empty_blob(), sql.get_dummy_from_clause());
    if (!chosen.is_sqlite()) {
      std::string table = "made";
      for (const auto& each :
           soci::rowset<soci::column_info>{sql.prepare_column_descriptions(table)}) {
        if (each.name == "c") saw(static_cast<int>(each.type), each.precision, each.nullable);
      }
      sql.truncate_table("made");
      saw(one<int>(sql, "SELECT count(*) FROM made"));
    }
    sql.drop_table("made");
    saw.error_of(look);
  });
}

TEST_CASE("blobs are read and written in parts") {
  const auto chosen = GENERATE(from_range(setups()));
  same_on_both(chosen, [&](soci::session& sql, transcript& saw) {
    sql << "CREATE TABLE IF NOT EXISTS file (body " << (chosen.is_sqlite() ? "BLOB" : "oid") << ")";
    sql << "DELETE FROM file";
    sql << "INSERT INTO file VALUES (" << sql.empty_blob() << ")";
    soci::transaction work{sql};
    {
      soci::blob body{sql};
      sql << "SELECT body FROM file", into(body);
      saw(body.get_len());
      saw(body.write(0, "ab\0\xff", 4));
      saw(body.append("tail", 4));
      saw(body.write(1, "B", 1));
      if (chosen.is_sqlite()) body.trim(7);
      sql << "UPDATE file SET body = :body", use(body);
    }
    {
      soci::blob body{sql};
      sql << "SELECT body FROM file", into(body);
      std::string bytes(20, '.');
      saw(body.get_len());
      saw(body.read(1, bytes.data(), bytes.size()));
      saw(bytes);
    }
    work.commit();
  });
}

TEST_CASE("what only one engine has") {
  const auto chosen = GENERATE(from_range(setups()));
  same_on_both(chosen, [&](soci::session& sql, transcript& saw) {
    std::string name;
    if (chosen.is_sqlite()) {
      soci::rowid place{sql};
      sql << "SELECT rowid FROM item WHERE stock = 0", into(place);
      sql << "SELECT name FROM item WHERE rowid = :place", use(place), into(name);
      const unsigned long long largest = UINT64_MAX;
      sql << "UPDATE item SET code = :code WHERE id = 1", use(largest);
      saw(name, one<unsigned long long>(sql, "SELECT code FROM item WHERE id = 1"));
      soci::statement never_executed{sql};
      never_executed.exchange(into(name));
      never_executed.prepare("SELECT name FROM item WHERE id < 3 ORDER BY id");
      never_executed.define_and_bind();
      while (never_executed.fetch()) saw(name);
      saw(one<int>(sql, "SELECT avg(id) + 0.9 FROM item"));
      return;
    }
    const std::string word = "word";
    soci::procedure call = (sql.prepare << "upper(:word)", use(word), into(name));
    call.execute(true);
    for (const std::string spelled : {R"(\x00fF 61)", R"(a\000\\b\377)", R"(\x)", "plain"}) {
      std::string bytes;
      std::string text;
      sql << "SELECT :s::bytea, :s::text", use(spelled, "s"), into(bytes), into(text);
      saw(bytes, text);
    }
    std::vector<int> stocks{1, 2, 3, 4, 5, 6};
    std::size_t end = 4;
    sql << "INSERT INTO item (stock) VALUES (:stock)", use(stocks, 2, end);
    end = 6;
    sql << "SELECT stock * 10 FROM item WHERE id > 5 ORDER BY id", into(stocks, 1, end);
    saw(name, stocks, end);
    sql << "DELETE FROM item WHERE id > 5; UPDATE item SET stock = stock + 1 WHERE id = 1";
    show_items(sql, saw);
  });
}

/// SOCI's PostgreSQL backend leaks a failed run's parameters if the statement runs again.
void run_to_fail([[maybe_unused]] const soci::session& sql, soci::statement& prepared) {
#ifdef __SANITIZE_ADDRESS__
  std::optional<__lsan::ScopedDisabler> not_ours;
  if (sql.get_backend_name() == "postgresql") not_ours.emplace();
#endif
  prepared.execute(true);
}

TEST_CASE("errors have the native type, code and category") {
  same_on_both(GENERATE(from_range(setups())), [](soci::session& sql, transcript& saw) {
    for (const char* query : {"SELECT 1 +", "SELECT * FROM missing", "SELECT missing FROM item",
                              "DELETE FROM missing"}) {
      saw.error_of([&] { sql << query; });
      saw.error_of([&] { const soci::statement never_run = (sql.prepare << query); });
      const soci::transaction work{sql};
      saw.error_of([&] { const soci::statement never_run = (sql.prepare << query); });
    }
    saw.error_of([&] { sql << "SELEC 1"; });
    saw.error_of([&] { sql << "INSERT INTO item (name) VALUES ('apple')"; });
    saw.error_of([&] { sql << "UPDATE item SET stock = -1"; });
    saw.error_of([&] { one<long long>(sql, "SELECT abs(-code - 1) FROM item WHERE id = 3"); });
    saw.error_of([&] { one<std::tm>(sql, "SELECT name FROM item WHERE id = 1"); });
    int id = 1;
    saw.error_of([&] { sql << "SELECT :a + :b", use(id), use(id, "b"); });
    saw.error_of([&] { sql << "SELECT id FROM item WHERE id = :a", use(id, "b"); });

    soci::statement rename =
        (sql.prepare << "UPDATE item SET name = 'apple' WHERE id = :id", use(id));
    id = 2;
    saw.error_of([&] { run_to_fail(sql, rename); });
    id = 1;
    rename.execute(true);
    saw(rename.get_affected_rows());
    show_items(sql, saw);
  });
}

}  // namespace writing
