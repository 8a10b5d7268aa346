#pragma once

#include "data.hpp"
#include "harness.hpp"

#include <memory>

namespace bench {

/// Registers a case that times `read(cache, key)` on keys 1 to `count`, all of them warm. `read`
/// returns whether its answer was right. The case fails if any read goes to the database.
template <class Read>
void add_hits(const std::string& name, store kind, std::int64_t count, Read read,
              const larder::options& settings = {}, const dataset& (*data)() = read_only_data) {
  add(name, [=, cache = std::shared_ptr<cached>{}](benchmark::State& state) mutable {
    spread keys{count};
    if (!cache) {
      cache = std::make_shared<cached>(data(), kind, settings);
      for (std::int64_t key = 1; key <= count; ++key) read(*cache, key);
    }
    const larder::statistics before = cache->db.stats();
    for ([[maybe_unused]] auto turn : state) expect(read(*cache, keys.next()));
    const larder::statistics during = cache->db.stats() - before;
    expect(during.queries == 0, "a hit went to the database");
    state.counters["round trips"] =
        static_cast<double>(during.round_trips) / static_cast<double>(state.iterations());
  });
}

/// The same where every read replaces an entry that a mass write has ended.
template <class Read>
void add_misses(const std::string& name, store kind, std::int64_t count, Read read,
                const dataset& (*data)() = written_data) {
  add(name, [=](benchmark::State& state) {
    cached cache{data(), kind};
    spread keys{count};
    for (std::int64_t key = 1; key <= count && kind == store::in_process; ++key) read(cache, key);
    for ([[maybe_unused]] auto turn : state) {
      if (keys.at_start()) {
        state.PauseTiming();
        cache.db.invalidate_table("users");
        cache.db.invalidate_table("posts");
        state.ResumeTiming();
      }
      expect(read(cache, keys.next()));
    }
    expect(cache.db.stats().hits == 0, "a miss was a hit");
  });
}

/// The same for `read(plain, key)` through SOCI alone.
template <class Read>
void add_uncached(const std::string& name, std::int64_t count, Read read,
                  const dataset& (*data)() = read_only_data) {
  add(name, [=](benchmark::State& state) {
    uncached plain{data()};
    spread keys{count};
    for ([[maybe_unused]] auto turn : state) expect(read(plain, keys.next()));
  });
}

// One user by id, through each interface.
inline constexpr auto by_find = [](cached& from, std::int64_t id) {
  return from.users.find(id)->id == id;
};
inline constexpr auto by_where = [](cached& from, std::int64_t id) {
  return from.users.where(larder::col<&user::id> == id).all().front().id == id;
};
inline constexpr auto by_sql = [](cached& from, std::int64_t id) {
  return from.db.query<user>(user_by_id, id).all().front().id == id;
};
inline constexpr auto by_soci = [](uncached& from, std::int64_t id) {
  return from.find(id).id == id;
};

/// The nth run of `size` posts, from larder or from SOCI.
inline auto run_of(std::int64_t size) {
  return [size]<class Source>(Source& from, std::int64_t n) {
    const auto right = [&](const auto& found) { return found.back().id == n * size; };
    if constexpr (std::same_as<Source, uncached>) {
      return right(from.between((n - 1) * size + 1, n * size));
    } else {
      return right(from.db.template query<post>(posts_between, (n - 1) * size + 1, n * size).all());
    }
  };
}

}  // namespace bench
