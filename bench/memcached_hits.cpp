// Hits in memcached with the in-process tier off, beside what users write by hand.

#include "reads.hpp"

#include <fmt/core.h>
#include <libmemcached-1.0/memcached.h>
#include <nlohmann/json.hpp>

namespace bench::memcached_hits {

class client {
 public:
  client() {
    const std::string& address = memcached().address();
    const auto port = static_cast<in_port_t>(std::stoi(address.substr(address.find(':') + 1)));
    memcached_server_add(handle_.get(), "127.0.0.1", port);
    memcached_behavior_set(handle_.get(), MEMCACHED_BEHAVIOR_TCP_NODELAY, 1);
  }

  void set(const std::string& key, const std::string& value) {
    memcached_set(handle_.get(), key.data(), key.size(), value.data(), value.size(), 0, 0);
  }

  /// Valid until the next call.
  std::string_view get(const std::string& key) {
    std::size_t size = 0;
    memcached_return_t code = MEMCACHED_SUCCESS;
    last_.reset(memcached_get(handle_.get(), key.data(), key.size(), &size, nullptr, &code));
    expect(last_ != nullptr, "memcached lost a key");
    return {last_.get(), size};
  }

 private:
  std::unique_ptr<memcached_st, decltype(&memcached_free)> handle_{memcached_create(nullptr),
                                                                   memcached_free};
  std::unique_ptr<char, decltype(&std::free)> last_{nullptr, std::free};
};

// Rows are JSON arrays, which parse faster than objects.
client& filled() {
  static client shared = [] {
    client fresh;
    uncached plain{read_only_data()};
    fresh.set("faq:generation", "1234567");
    for (long long id = 1; id <= user_count; ++id) {
      const user& u = plain.find(id);
      fresh.set(fmt::format("faq:user:1234567:{}", id),
                nlohmann::json{u.id, u.name, u.email, u.age, u.score, u.joined}.dump());
    }
    for (long long n = 1; n <= 1000; ++n) {
      nlohmann::json all;
      for (const post& p : plain.between(n * 100 - 99, n * 100)) {
        all.push_back({p.id, p.user_id, p.title, p.body, p.likes, p.posted});
      }
      fresh.set(fmt::format("faq:posts:1234567:{}", n), all.dump());
    }
    return fresh;
  }();
  return shared;
}

/// The recipe of memcached's FAQ: get the generation, get the value, parse it.
nlohmann::json recipe(const char* kind, std::int64_t key) {
  client& cache = filled();
  return nlohmann::json::parse(
      cache.get(fmt::format("faq:{}:{}:{}", kind, cache.get("faq:generation"), key)));
}

std::string take(nlohmann::json& text) {
  return std::move(text.get_ref<std::string&>());
}

template <class Read>
void add_by_hand(const std::string& name, std::int64_t count, Read read) {
  add(name, [=](benchmark::State& state) {
    filled();
    spread keys{count};
    for ([[maybe_unused]] auto turn : state) expect(read(keys.next()));
  });
}

const bool registered = [] {
  add_by_hand("by hand/bare get", user_count, [](std::int64_t id) {
    return filled().get(fmt::format("faq:user:1234567:{}", id)).starts_with('[');
  });
  add_by_hand("by hand/row", user_count, [](std::int64_t id) {
    auto j = recipe("user", id);
    return user{j[0], take(j[1]), take(j[2]), j[3], j[4], take(j[5])}.id == id;
  });
  add_by_hand("by hand/100 rows", 1000, [](std::int64_t n) {
    auto all = recipe("posts", n);
    std::vector<post> posts;
    posts.reserve(all.size());
    for (auto& j : all) posts.push_back({j[0], j[1], take(j[2]), take(j[3]), j[4], take(j[5])});
    return posts.back().id == n * 100;
  });
  add_hits("memcached/find", store::memcached_alone, user_count, by_find);
  add_hits("memcached/sql", store::memcached_alone, user_count, by_sql);
  add_hits("memcached/where", store::memcached_alone, user_count, by_where);
  add_hits("memcached/100 rows", store::memcached_alone, 1000, run_of(100));
  add_uncached("soci/100 rows", 1000, run_of(100));

  counter("memcached hit on a row", "memcached/find", "round trips", 1);
  times_the_cost("memcached `find` / one bare `get`", "memcached/find", "by hand/bare get", 1.25);
  times_the_cost("memcached raw SQL / one bare `get`", "memcached/sql", "by hand/bare get", 1.25);
  times_the_cost("memcached `where` / one bare `get`", "memcached/where", "by hand/bare get", 1.25);
  times_faster("memcached hit on a row / the FAQ recipe", "memcached/find", "by hand/row", 1.7);
  times_faster("memcached hit on 100 rows / the FAQ recipe", "memcached/100 rows",
               "by hand/100 rows", 4);
  times_the_cost("memcached hit on a row / local SQLite", "memcached/find", "soci/row");
  times_the_cost("memcached hit on 100 rows / local SQLite", "memcached/100 rows", "soci/100 rows");
  return true;
}();

}  // namespace bench::memcached_hits
