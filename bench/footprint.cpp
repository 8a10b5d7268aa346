// Memory, eviction, and the costs that come once: opening and compiling.

#include "reads.hpp"
#include "support/sqlite_database.hpp"
#include "trace.hpp"

#include <fmt/core.h>
#include <malloc.h>

#include <list>
#include <unordered_map>

namespace bench::footprint {

double heap_in_use() {
  const struct mallinfo2 now = mallinfo2();
  return static_cast<double>(now.uordblks + now.hblkhd);
}

/// The heap that cached rows take, less what the same structs take in a plain vector.
void memory_per_row(benchmark::State& state) {
  cached cache{read_only_data(), store::in_process};
  cache.users.select().ttl(larder::lifetime::zero()).all();  // Fills SQLite's own page cache.
  cache.users.find(0);
  const double empty = heap_in_use();
  for ([[maybe_unused]] auto turn : state) {
    for (std::int64_t id = 1; id <= user_count; ++id) expect(by_find(cache, id));
  }
  const double full = heap_in_use();
  std::vector<user> payload;
  payload.reserve(user_count);
  for (std::int64_t id = 1; id <= user_count; ++id) payload.push_back(*cache.users.find(id));
  state.counters["bytes over the payload"] = (full - empty - (heap_in_use() - full)) / user_count;
}

class lru {
 public:
  explicit lru(std::size_t capacity) : capacity_{capacity} {}

  bool hits(std::int64_t key) {
    const auto [place, is_new] = places_.try_emplace(key);
    if (!is_new) order_.erase(place->second);
    place->second = order_.insert(order_.begin(), key);
    if (order_.size() > capacity_) {
      places_.erase(order_.back());
      order_.pop_back();
    }
    return !is_new;
  }

 private:
  std::size_t capacity_;
  std::list<std::int64_t> order_;
  std::unordered_map<std::int64_t, std::list<std::int64_t>::iterator> places_;
};

/// Zipf reads of 100,000 rows with room for a tenth. With `scans`, every other read is instead the
/// next row of an endless scan.
void hit_ratio(benchmark::State& state, bool scans) {
  constexpr std::int64_t rows = user_count * posts_each;
  cached sizing{read_only_data(), store::in_process};
  for (std::int64_t id = 1; id <= rows; id += 10) sizing.posts.find(id);
  cached cache{read_only_data(), store::in_process, {.local_bytes = sizing.db.stats().local_bytes}};

  zipf keys{rows, 3};
  spread scan{rows};
  std::vector<std::int64_t> reads(400'000);
  for (std::size_t i = 0; i < reads.size(); ++i)
    reads[i] = scans && i % 2 == 0 ? scan.next() : keys.next();
  const auto warm = std::span{reads}.first(reads.size() / 2);
  const auto measured = std::span{reads}.subspan(warm.size());

  for (const std::int64_t id : warm) cache.posts.find(id);
  const larder::statistics before = cache.db.stats();
  for ([[maybe_unused]] auto turn : state) {
    for (const std::int64_t id : measured) expect(cache.posts.find(id)->id == id);
  }
  lru simulated{before.local_entries};
  for (const std::int64_t id : warm) simulated.hits(id);
  const auto lru_hits =
      std::ranges::count_if(measured, [&](auto id) { return simulated.hits(id); });
  const auto percent = [&](auto hits) {
    return 100 * static_cast<double>(hits) / static_cast<double>(measured.size());
  };
  state.counters["% hits"] = percent((cache.db.stats() - before).hits);
  state.counters["% hits under LRU"] = percent(lru_hits);
}

const support::sqlite_database& thousand_tables() {
  static support::sqlite_database data;
  [[maybe_unused]] static const bool made = [] {
    std::string script = "BEGIN;";
    for (int n = 0; n < 1000; ++n) {
      script += fmt::format("CREATE TABLE t{}(id INTEGER PRIMARY KEY, a TEXT UNIQUE, b REAL);", n);
    }
    data.outside(script + "COMMIT");
    return true;
  }();
  return data;
}

void add_compile(const std::string& name, const char* header) {
  add(name,
      [=](benchmark::State& state) {
        for ([[maybe_unused]] auto turn : state) {
          run_shell(fmt::format(
              "echo '#include <{}>' | '{}' -std=c++20 -O2 -I'{}' -xc++ -c - -o /dev/null", header,
              LARDER_COMPILER, LARDER_INCLUDE));
        }
      })
      ->Iterations(1)
      ->Repetitions(3);
}

const bool registered = [] {
  add("footprint/row", memory_per_row)->Iterations(1)->Repetitions(1);
  counter("Memory for an in-process row", "footprint/row", "bytes over the payload", 160);
  for (const bool scans : {false, true}) {
    const std::string name = scans ? "footprint/eviction with scans" : "footprint/eviction";
    add(name, [=](benchmark::State& state) { hit_ratio(state, scans); })
        ->Iterations(1)
        ->Repetitions(1);
    const char* label =
        scans ? "The same with half the reads a scan" : "Zipf reads, room for 10% of the rows";
    counter(label, name, "% hits");
    counter(label, name, "% hits under LRU");
  }

  static constexpr const char* first_read = "SELECT count(*) FROM t500";
  add("once/open", [](benchmark::State& state) {
    const std::string url = thousand_tables().url();
    for ([[maybe_unused]] auto turn : state)
      expect(larder::database{url}.query<int>(first_read).one() == 0);
  });
  add("once/open, soci", [](benchmark::State& state) {
    const std::string url = thousand_tables().url();
    for ([[maybe_unused]] auto turn : state) {
      int count = -1;
      soci::session{url} << first_read, soci::into(count);
      expect(count == 0);
    }
  });
  times_the_cost("Opening 1,000 tables and reading one / SOCI", "once/open", "once/open, soci");

  add_compile("once/compile", "larder/larder.hpp");
  add_compile("once/compile, soci", "soci/soci.h");
  times_the_cost("Compiling `larder.hpp` / `soci.h`", "once/compile", "once/compile, soci");
  return true;
}();

}  // namespace bench::footprint
