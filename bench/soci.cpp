// The drop-in backend against SOCI's own, running the same program.

#include <larder/soci.hpp>

#include "data.hpp"
#include "harness.hpp"

namespace bench::drop_in {

enum class route { native, hit, bypass };

constexpr const char* never_cached =
    "SELECT id, name, email, age, score, joined FROM users WHERE id = :id AND random() NOTNULL";

/// `Temporary` is SOCI's `sql << text` or `sql.prepare << text`.
template <class Temporary>
Temporary& with_variables(Temporary&& query, const long long& id, user& u) {
  using soci::into;
  return query, into(u.id), into(u.name), into(u.email), into(u.age), into(u.score), into(u.joined),
         soci::use(id);
}

struct program {
  const char* text = user_by_id;
  bool prepares = true;
  bool in_transaction = false;
};

void add_program(const std::string& name, route by, program runs) {
  add(name, [=](benchmark::State& state) {
    static const cached cache{read_only_data(), store::in_process};
    soci::session sql;
    by == route::native ? sql.open(read_only_data().tuned_url())
                        : sql.open(larder::backend(cache.db), "");
    if (runs.in_transaction) sql.begin();
    long long id = 0;
    user found;
    soci::statement prepared{with_variables(sql.prepare << runs.text, id, found)};
    const auto read = [&] {
      if (runs.prepares) {
        prepared.execute(true);
      } else {
        with_variables(sql << runs.text, id, found);
      }
      expect(found.id == id);
    };
    for (id = 1; id <= user_count; ++id) read();

    spread keys{user_count};
    const larder::statistics before = cache.db.stats();
    for ([[maybe_unused]] auto turn : state) {
      id = keys.next();
      read();
    }
    const larder::statistics during = cache.db.stats() - before;
    expect(by == route::hit ? during.queries == 0 : during.hits == 0, "it took another route");
  });
}

void compare(const std::string& name, const std::string& label, route by, program runs,
             double goal) {
  const std::string ours = "backend/" + name;
  const std::string native = ours + ", native";
  add_program(native, route::native, runs);
  add_program(ours, by, runs);
  const auto show = by == route::hit ? times_faster : times_the_cost;
  show("SOCI backend: " + label + " / native", ours, native, goal);
}

const bool registered = [] {
  compare("hit", "hit through a reused statement", route::hit, {}, 10);
  compare("one-shot hit", "one-shot hit", route::hit, {.prepares = false}, 3);
  compare("bypass", "bypassed statement", route::bypass, {never_cached}, 1.2);
  compare("one-shot bypass", "bypassed one-shot", route::bypass, {never_cached, false}, 1.2);
  compare("transaction", "select in a transaction", route::bypass, {.in_transaction = true}, 1.2);
  return true;
}();

}  // namespace bench::drop_in
