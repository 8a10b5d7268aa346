// What a repository and the commands meet only on PostgreSQL.

#include "stage.hpp"

namespace postgresql::repositories {

struct invoice {
  std::int64_t id{};
  int total{};
};

constexpr auto mapping(larder::type<invoice> /*unused*/) {
  return larder::table("Invoice", larder::key("id", &invoice::id).generated(),
                       larder::column("total", &invoice::total))
      .in_schema("billing");
}

struct dotted {
  std::int64_t id{};
};

constexpr auto mapping(larder::type<dotted> /*unused*/) {
  return larder::table("billing.Invoice", larder::key("id", &dotted::id));
}

constexpr const char* billing = R"(
  CREATE SCHEMA billing;
  CREATE TABLE billing."Invoice"(id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY, total int))";

TEST_CASE("a table in another schema, with a key that only the server may choose") {
  stage s{billing};
  const larder::repository<invoice> invoices{s.db};
  const invoice first = invoices.insert({.total = 5});
  const invoice second = invoices.upsert({.total = 6});
  CHECK(invoices.upsert({first.id, 7}).total == 7);
  CHECK_THROWS_WITH(invoices.insert({99, 1}), Contains("identity column"));
  CHECK(invoices.find_many({first.id, second.id})[1]->total == 6);
  CHECK(invoices.update({second.id, 8}));
  s.selects();
  CHECK(invoices.find(first.id)->total == 7);
  CHECK(s.selects() == 0);
  CHECK(invoices.where(larder::col<&invoice::total> > 7).one().id == second.id);
  CHECK(invoices.remove(first.id));
  CHECK(invoices.find(first.id) == nullptr);

  CHECK_THROWS_WITH(larder::repository<dotted>{s.db}.find(1),
                    Contains(R"(larder::table("Invoice", ...).in_schema("billing"))"));
}

TEST_CASE("a select by ids never joins ids and rows from different moments") {
  stage s{billing};
  s.db.execute(R"(INSERT INTO billing."Invoice"(total) VALUES (1), (2))");
  const bool by_larder = GENERATE(true, false);
  const larder::repository<invoice> invoices{s.open({.max_staleness = by_larder ? 1h : 0h})};
  for (int total = 3; total < 10; ++total) {
    invoices.find_many({1, 2});
    const std::string write =
        R"(UPDATE billing."Invoice" SET total = )" + std::to_string(total) + " WHERE id = 1";
    by_larder ? void(s.db.execute(write)) : void(s.data.run(write));
    const auto found = invoices.where(larder::col<&invoice::total> == total).by_ids().all();
    REQUIRE(found.size() == 1);
    CHECK(found.front().total == total);
  }
}

TEST_CASE("scopes and invalidate_table take a table's name with its schema or without") {
  stage s{billing};
  const std::string name = GENERATE("Invoice", "billing.Invoice");
  int warnings = 0;
  const auto count_warnings = [&](larder::log_level level, std::string_view /*message*/) {
    warnings += level == larder::log_level::warning ? 1 : 0;
  };
  const larder::database db = s.open({.scopes = {name + ".total"}, .log = count_warnings});
  CHECK(warnings == 0);
  const char* some = R"(SELECT count(*) FROM billing."Invoice" WHERE total = 1)";
  CHECK_THAT(db.explain(some).lives_in, Contains("total:Objects"));
  CHECK(cached(db, some) == "0");
  db.invalidate_table(name);
  CHECK(ask(db, some) == "0 miss");
}

TEST_CASE("a repository's first use in an aborted transaction says that it is aborted") {
  stage s{billing};
  const auto use_after_failure = [&] {
    CHECK_THROWS(s.db.execute("INSERT INTO t VALUES (1, 'again')"));
    larder::repository<invoice>{s.db}.find(1);
  };
  CHECK_THROWS_AS(s.db.transact(use_after_failure), larder::transaction_aborted);
}

TEST_CASE("explain follows cascades, and says where a trigger may write more") {
  stage s{R"(ALTER TABLE u ADD FOREIGN KEY (t_id) REFERENCES t ON DELETE CASCADE;
             CREATE TRIGGER same BEFORE UPDATE ON u FOR EACH ROW
             EXECUTE FUNCTION suppress_redundant_updates_trigger())"};
  using Catch::VectorContains;
  const std::string cascade = "u:Objects";
  const std::string trigger = "the same of whatever its triggers write";
  CHECK_THAT(s.db.explain("DELETE FROM t WHERE id = 1").bumps,
             VectorContains(cascade) && VectorContains(trigger));
  CHECK_THAT(s.db.explain("INSERT INTO t VALUES (3, 'c')").bumps,
             !VectorContains(cascade) && !VectorContains(trigger));
}

}  // namespace postgresql::repositories
