// In-process hits.

#include "reads.hpp"

#include <thread>

namespace bench::hits {

const dataset& journal_data() {
  static const dataset data{support::engine::sqlite_journal};
  return data;
}

/// Each thread reads `batch` keys on a core of its own. The time is for one read of one thread,
/// divided by the number of threads.
void add_threads(const std::string& name, int threads, std::int64_t key_count) {
  add(name, [=](benchmark::State& state) {
    static cached cache{read_only_data(), store::in_process};
    for (std::int64_t id = 1; id <= key_count; ++id) cache.users.find(id);
    constexpr std::int64_t batch = 1'000'000;
    const auto read = [&](int core) {
      pin_to_core(core);
      spread keys{key_count, static_cast<unsigned>(core)};
      for (std::int64_t i = 0; i < batch; ++i) expect(by_find(cache, keys.next()));
    };
    while (state.KeepRunningBatch(batch * threads)) {
      std::vector<std::jthread> readers;
      for (int core = threads - 1; core >= 0; --core) readers.emplace_back(read, core);
    }
  })->UseRealTime();
}

const bool registered = [] {
  add_uncached("soci/row", user_count, by_soci);
  add_hits("hit/find", store::in_process, user_count, by_find);
  add_hits("hit/find, memcached behind", store::in_front_of_memcached, user_count, by_find);
  add_hits("hit/sql", store::in_process, user_count, by_sql);
  add_hits("hit/where", store::in_process, user_count, by_where);
  times_faster("In-process `find` / prepared SOCI select", "hit/find", "soci/row", 50);
  times_faster("The same with memcached behind it", "hit/find, memcached behind", "soci/row", 50);
  times_faster("In-process raw SQL, built anew / prepared SOCI select", "hit/sql", "soci/row", 25);
  times_faster("In-process `where`, built anew / prepared SOCI select", "hit/where", "soci/row",
               25);

  add_hits("hit/find among 100,000", store::in_process, user_count * posts_each,
           [](cached& from, std::int64_t id) { return from.posts.find(id)->id == id; });
  add_uncached("soci/row among 100,000", user_count * posts_each, run_of(1));
  times_faster("`find` spread over 100,000 rows / prepared SOCI select", "hit/find among 100,000",
               "soci/row among 100,000");

  add_uncached("soci/row, journal", user_count, by_soci, journal_data);
  add_hits("hit/find, journal", store::in_process, user_count, by_find, {}, journal_data);
  times_faster("`find` with a rollback journal / prepared SOCI select", "hit/find, journal",
               "soci/row, journal");

  add_hits("hit/10 rows", store::in_process, 10, run_of(10));
  add_hits("hit/10,000 rows", store::in_process, 10, run_of(10'000));
  times_the_cost("In-process hit on 10,000 rows / on 10", "hit/10,000 rows", "hit/10 rows", 2);

  add_threads("threads/spread, 1", 1, user_count);
  add_threads("threads/spread, 2", 2, user_count);
  add_threads("threads/hot, 1", 1, 1);
  add_threads("threads/hot, 2", 2, 1);
  times_faster("Two threads on spread keys / one", "threads/spread, 2", "threads/spread, 1", 1.8);
  times_faster("Two threads on one hot key / one", "threads/hot, 2", "threads/hot, 1", 1.5);
  return true;
}();

}  // namespace bench::hits
