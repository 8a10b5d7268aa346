// The drop-in backend against SOCI's own, running the same program.

#include "soci.hpp"

#include <larder/soci.hpp>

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

/// The database, and one cache of it that is opened when first needed.
struct subject {
  const dataset& (*data)();
  store kind;
  std::int64_t keys;
  std::optional<cached> cache{};
};

void add_program(const std::string& name, const std::shared_ptr<subject>& on, route by,
                 program runs) {
  add(name, [=](benchmark::State& state) {
    const cached& cache = on->cache ? *on->cache : on->cache.emplace(on->data(), on->kind);
    soci::session sql;
    by == route::native ? sql.open(on->data().url()) : sql.open(larder::backend(cache.db), "");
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
    for (id = 1; id <= on->keys; ++id) read();

    spread keys{on->keys};
    const larder::statistics before = cache.db.stats();
    for ([[maybe_unused]] auto turn : state) {
      id = keys.next();
      read();
    }
    const larder::statistics during = cache.db.stats() - before;
    expect(by == route::hit ? during.queries == 0 : during.hits == 0, "it took another route");
  });
}

void add_all(const std::string& prefix, const dataset& (*data)(), store kind, std::int64_t keys,
             bool has_goals) {
  const auto on = std::make_shared<subject>(subject{data, kind, keys});
  const auto compare = [&](const std::string& label, route by, program runs, double goal) {
    const std::string ours = prefix + "backend/" + label;
    add_program(ours + ", native", on, route::native, runs);
    add_program(ours, on, by, runs);
    const auto show = by == route::hit ? times_faster : times_the_cost;
    show(prefix + "SOCI backend: " + label + " / native", ours, ours + ", native",
         has_goals ? std::optional{goal} : std::nullopt);
  };
  compare("hit through a reused statement", route::hit, {}, 10);
  compare("one-shot hit", route::hit, {.prepares = false}, 3);
  compare("bypassed statement", route::bypass, {never_cached}, 1.2);
  compare("bypassed one-shot", route::bypass, {never_cached, false}, 1.2);
  compare("select in a transaction", route::bypass, {.in_transaction = true}, 1.2);
}

const bool registered = [] {
  add_all("", read_only_data, store::in_process, user_count, true);
  return true;
}();

}  // namespace bench::drop_in
