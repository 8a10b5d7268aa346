// What the cache adds when it cannot help: misses, bypasses and writes.

#include "reads.hpp"

#include <fmt/core.h>

namespace bench::misses {

int new_number() {
  static int last = 1000;
  return ++last;
}

template <class Write>
void add_writes(const std::string& name, store kind, Write write) {
  add(name, [=](benchmark::State& state) {
    cached cache{written_data(), kind, {.scopes = {"posts.user_id"}}};
    spread keys{user_count};
    const larder::statistics before = cache.db.stats();
    for ([[maybe_unused]] auto turn : state) expect(write(cache, keys.next()));
    state.counters["round trips"] = static_cast<double>((cache.db.stats() - before).round_trips) /
                                    static_cast<double>(state.iterations());
  });
}

const bool registered = [] {
  add_misses("miss/find", store::in_process, user_count, by_find);
  add_misses("miss/sql", store::in_process, user_count, by_sql);
  add_misses("miss/where", store::in_process, user_count, by_where);
  add_misses("miss/100 rows", store::in_process, 1000, run_of(100));
  add_misses("miss/find, memcached", store::in_front_of_memcached, user_count, by_find);
  add_misses("miss/new text", store::in_process, user_count, [](cached& from, std::int64_t id) {
    const auto sql =
        fmt::format("SELECT * FROM users WHERE id = {} AND age < {}", id, new_number());
    return from.db.query<user>(sql).all().front().id == id;
  });
  add("soci/new text", [](benchmark::State& state) {
    soci::session sql{written_data().url()};
    spread keys{user_count};
    user u;
    for ([[maybe_unused]] auto turn : state) {
      const std::int64_t id = keys.next();
      sql << "SELECT * FROM users WHERE id = " << id << " AND age < " << new_number(),
          soci::into(u.id), soci::into(u.name), soci::into(u.email), soci::into(u.age),
          soci::into(u.score), soci::into(u.joined);
      expect(u.id == id);
    }
  });
  add("bypass/find", [](benchmark::State& state) {
    cached cache{read_only_data(), store::in_process};
    cache.db.set_caching(false);
    spread keys{user_count};
    for ([[maybe_unused]] auto turn : state) expect(by_find(cache, keys.next()));
  });
  times_the_cost("Miss on `find` / prepared SOCI select", "miss/find", "soci/row", 1.3);
  times_the_cost("Miss on raw SQL / prepared SOCI select", "miss/sql", "soci/row", 1.3);
  times_the_cost("Miss on `where` / prepared SOCI select", "miss/where", "soci/row", 1.3);
  times_the_cost("Miss on 100 rows / prepared SOCI select", "miss/100 rows", "soci/100 rows");
  times_the_cost("Miss on `find` with memcached / prepared SOCI select", "miss/find, memcached",
                 "soci/row");
  times_the_cost("Miss on SQL text never seen before / one-shot SOCI", "miss/new text",
                 "soci/new text");
  times_the_cost("Bypassed `find` / prepared SOCI select", "bypass/find", "soci/row");

  add_uncached(
      "soci/update", user_count,
      [](uncached& to, std::int64_t id) {
        to.update_post(id * posts_each, new_number());
        return true;
      },
      written_data);
  const auto update = [](cached& to, std::int64_t id) {
    return to.db.execute(set_likes, new_number(), id * posts_each) == 1;
  };
  add_writes("write/sql", store::in_process, update);
  add_writes("write/sql, memcached", store::in_front_of_memcached, update);
  add_writes("write/update", store::in_process, [](cached& to, std::int64_t id) {
    return to.posts.update({id * posts_each, id, "A title", "A body", new_number(), "2024-01-01"});
  });
  add("soci/update whole row", [](benchmark::State& state) {
    soci::session sql{written_data().url()};
    post p{0, 0, "A title", "A body", 0, "2024-01-01"};
    using soci::use;
    soci::statement whole =
        (sql.prepare << "UPDATE posts SET user_id = ?, title = ?, body = ?, likes = ?, posted = ? "
                        "WHERE id = ?",
         use(p.user_id), use(p.title), use(p.body), use(p.likes), use(p.posted), use(p.id));
    spread keys{user_count};
    for ([[maybe_unused]] auto turn : state) {
      p.user_id = keys.next();
      p.id = p.user_id * posts_each;
      p.likes = new_number();
      whole.execute(true);
      expect(whole.get_affected_rows() == 1);
    }
  });
  times_the_cost("Single-row write in raw SQL / prepared SOCI update", "write/sql", "soci/update",
                 1.2);
  times_the_cost("Repository `update` / prepared SOCI update", "write/update",
                 "soci/update whole row", 1.2);
  times_the_cost("Single-row write with memcached / prepared SOCI update", "write/sql, memcached",
                 "soci/update");
  counter("Single-row write with memcached and a scope", "write/sql, memcached", "round trips", 3);
  return true;
}();

}  // namespace bench::misses
