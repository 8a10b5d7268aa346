// Each way of keying and grouping entries, on a small input and a large one.

#include "features.hpp"

#include "reads.hpp"

#include <fmt/core.h>

#include <fstream>
#include <numeric>
#include <thread>

namespace bench::features {

using larder::col;
using namespace std::chrono_literals;

std::string render(const auto& posts) {
  std::string page;
  for (const post& each : posts) page += fmt::format("<li>{}: {}</li>", each.title, each.likes);
  return page;
}

/// Registers one read as a hit with the in-process tier and without, beside `baseline`.
template <class Read>
void add_both(const ground& on, const std::string& what, const std::string& baseline,
              std::int64_t count, Read read, const larder::options& settings = {}) {
  const std::string label = on.prefix + what;
  add_hits("feature/" + label, on.near, count, read, settings, on.read_only);
  add_hits("feature/" + label + ", memcached", store::memcached_alone, count, read, settings,
           on.read_only);
  times_faster(label + ", in-process", "feature/" + label, baseline);
  times_faster(label + ", memcached", "feature/" + label + ", memcached", baseline);
}

auto posts_in_run(cached& from, std::int64_t size, std::int64_t n) {
  return from.posts.where(col<&post::id> > (n - 1) * size && col<&post::id> <= n * size);
}

void add_sized(const ground& on, std::int64_t size, const std::string& rows) {
  const std::int64_t count = std::min<std::int64_t>(1000, user_count * posts_each / size);
  const std::string plain = on.prefix + "soci/run of " + rows;
  const std::string plain_page = on.prefix + "soci/page of " + rows;
  add_uncached(plain, count, run_of(size), on.read_only);
  const auto render_plainly = [=](uncached& from, std::int64_t n) {
    return !render(from.between((n - 1) * size + 1, n * size)).empty();
  };
  add_uncached(plain_page, count, render_plainly, on.read_only);

  add_both(on, "`remember` of a page of " + rows, plain_page, count,
           [=](cached& from, std::int64_t n) {
             const auto page = [&] { return render(posts_in_run(from, size, n).all()); };
             return from.db.remember("page:" + std::to_string(n), page).ends_with("</li>");
           });
  add_both(
      on, "`in_namespace`, `group` and `ttl` on " + rows, plain, count,
      [=](cached& from, std::int64_t n) {
        const std::string name = "user:" + std::to_string(n);
        return posts_in_run(from, size, n).in_namespace(name).group(name).ttl(1h).all().back().id ==
               n * size;
      });
  add_both(on, "`by_ids` on " + rows, plain, count, [=](cached& from, std::int64_t n) {
    return posts_in_run(from, size, n).by_ids().all().back().id == n * size;
  });
  const auto find_many = [=](cached& from, std::int64_t n) {
    std::vector<std::int64_t> ids(static_cast<std::size_t>(size));
    std::iota(ids.begin(), ids.end(), (n - 1) * size + 1);
    return from.posts.find_many(ids).back()->id == n * size;
  };
  add_both(on, "`find_many` of " + rows, plain, count, find_many);
  const std::string cold = on.prefix + "`find_many` of " + rows + ", all misses";
  add("feature/" + cold, [=](benchmark::State& state) {
    cached cache{on.changing(), on.near};
    spread runs{count};
    for ([[maybe_unused]] auto turn : state) {
      if (runs.at_start()) cache.db.invalidate_table("posts");
      expect(find_many(cache, runs.next()));
    }
  });
  times_the_cost(cold, "feature/" + cold, plain);
}

void add_tool(const ground& on, std::int64_t size, const std::string& rows, std::int64_t lines) {
  const std::string label = on.prefix + "`larder sql --jsonl`, a line of " + rows;
  add("once/" + label,
      [=](benchmark::State& state) {
        const support::scratch_folder folder;
        std::ofstream log{folder / "in"};
        for (std::int64_t i = 0; i < lines; ++i) {
          const std::int64_t first = i % (lines / 10) * size + 1;
          log << fmt::format(R"({{"sql": "{}", "params": [{}, {}]}})", posts_between, first,
                             first + size - 1)
              << '\n';
        }
        log.close();
        const std::string command =
            fmt::format(R"(test $('{}' sql '{}' --jsonl <'{}' | grep -c '"hit"') = {})",
                        LARDER_TOOL, on.read_only().url(), folder / "in", lines / 10 * 9);
        while (state.KeepRunningBatch(lines)) run_shell(command);
      })
      ->Iterations(lines)
      ->Repetitions(3);
  times_the_cost(label + " / SOCI with no output", "once/" + label,
                 on.prefix + "soci/run of " + rows);
}

/// 32 threads, on two databases that share memcached, ask for one cold result.
void stampede(benchmark::State& state, std::int64_t rows) {
  const larder::options same{.prefix = "stampede"};
  const dataset data;  // Its own, since it is invalidated and its bodies must stay distinct.
  std::array sides{cached{data, store::in_front_of_memcached, same},
                   cached{data, store::in_front_of_memcached, same}};
  for ([[maybe_unused]] auto turn : state) {
    sides[0].db.invalidate_table("posts");
    std::vector<std::jthread> readers;
    for (std::size_t i = 0; i < 32; ++i) {
      readers.emplace_back([&db = sides.at(i % 2).db, rows] {
        const char* distinct = "SELECT count(DISTINCT body) FROM posts WHERE id <= ?";
        expect(db.query<std::int64_t>(distinct, rows).one() == rows);
      });
    }
  }
  const auto queries = sides[0].db.stats().queries + sides[1].db.stats().queries;
  state.counters["queries"] =
      static_cast<double>(queries) / static_cast<double>(state.iterations());
}

const bool registered = [] {
  const ground on{"", read_only_data, written_data, store::in_process};
  add_sized(on, 10, "10 rows");
  add_sized(on, 10'000, "10,000 rows");
  add_sized(on, 100'000, "100,000 rows");
  add_tool(on, 10, "10 rows", 20'000);
  add_tool(on, 10'000, "10,000 rows", 50);

  add_uncached("soci/one user's posts", user_count, [](uncached& from, std::int64_t id) {
    return from.posts_of(id).back().user_id == id;
  });
  const auto scoped = [](cached& from, std::int64_t id) {
    return from.posts.where(col<&post::user_id> == id).all().back().user_id == id;
  };
  add_both(on, "A scope of 10 rows", "soci/one user's posts", user_count, scoped,
           {.scopes = {"posts.user_id"}});
  add_both(on, "`find_by`", "soci/row", user_count, [](cached& from, std::int64_t id) {
    return from.users.find_by<&user::email>("user" + std::to_string(id) + "@example.com")->id == id;
  });

  for (const std::int64_t entries : {10, 10'000}) {
    add(fmt::format("feature/invalidate_namespace, {}", entries),
        [=](benchmark::State& state) {
          cached cache{read_only_data(), store::in_front_of_memcached};
          for (std::int64_t id = 1; id <= entries; ++id) {
            cache.db.query<user>(user_by_id, id).in_namespace("all").all();
          }
          for ([[maybe_unused]] auto turn : state) cache.db.invalidate_namespace("all");
        })
        ->Iterations(2000)
        ->Repetitions(3);
  }
  times_the_cost("`invalidate_namespace` of 10,000 entries / of 10",
                 "feature/invalidate_namespace, 10000", "feature/invalidate_namespace, 10");

  for (const std::int64_t rows : {100, 100'000}) {
    const std::string name = fmt::format("feature/stampede, {}", rows);
    add(name, [=](benchmark::State& state) { stampede(state, rows); })
        ->Iterations(3)
        ->Repetitions(1);
    counter(fmt::format("32 threads on one cold query of {} rows", rows), name, "queries", 1);
  }
  return true;
}();

}  // namespace bench::features
