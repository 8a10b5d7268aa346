// Which server holds what.

#include "support/blog.hpp"

#include <catch2/catch.hpp>

#include <set>

namespace placement {

using namespace support;

struct fleet {
  std::array<memcached_server, 4> servers;
  blog data{{engine::sqlite_wal, store::in_process}};

  larder::database open(std::initializer_list<std::size_t> chosen) {
    larder::options settings{.local_bytes = 0};
    for (const std::size_t each : chosen) settings.memcached.push_back(servers.at(each).address());
    return data.open(settings);
  }

  /// The servers that `read` gives new keys with `part` in them, once it has been confirmed.
  template <class Read>
  std::set<std::size_t> written_by(std::string_view part, Read read) {
    std::array<std::size_t, 4> before{};
    for (std::size_t i = 0; i < 4; ++i) before.at(i) = servers.at(i).keys(part).size();
    read();
    read();
    std::set<std::size_t> written;
    for (std::size_t i = 0; i < 4; ++i) {
      if (servers.at(i).keys(part).size() > before.at(i)) written.insert(i);
    }
    return written;
  }
};

TEST_CASE("a group's entries are on one server, and its counters are where everyone finds them") {
  fleet f;
  const larder::database db = f.open({0, 1, 2});
  const auto likes = [&](int id, const std::string& group) {
    return db.query<int>("SELECT likes FROM posts WHERE id = ?", id).group(group).maybe_one();
  };
  std::set<std::size_t> homes;
  std::set<std::size_t> counters;
  for (int user = 0; user < 40 && homes.size() < 3; ++user) {
    const auto page = [&] {
      for (int id = 1; id <= 40; ++id) likes(id, "user:" + std::to_string(user));
    };
    std::set<std::size_t> entries;
    counters.merge(f.written_by(":row:", [&] { entries.merge(f.written_by(":Object:", page)); }));
    CHECK(entries.size() == 1);
    homes.merge(entries);
  }
  CHECK(homes.size() == 3);
  CHECK(counters.size() == 3);

  db.execute("UPDATE posts SET likes = 11 WHERE id = 1");
  for (int user = 0; user < 3; ++user) CHECK(likes(1, "user:" + std::to_string(user)) == 11);
}

TEST_CASE("the order of the server list does not matter") {
  fleet f;
  const larder::repository<post> first{f.open({0, 1, 2})};
  const larder::repository<post> second{f.open({2, 0, 1, 0})};
  for (int round = 0; round < 2; ++round) {
    for (int id = 1; id <= 60; ++id) first.find(id);
  }
  f.data.selects();
  for (int id = 1; id <= 60; ++id) CHECK((second.find(id) != nullptr) == (id <= 3));
  CHECK(f.data.selects() == 0);
  second.remove(1);
  CHECK(first.find(1) == nullptr);
  CHECK(first.find(2) != nullptr);
  CHECK(f.data.selects() == 1);
}

TEST_CASE("adding a server moves about its share of keys, all of them to it") {
  fleet f;
  // A named namespace has the same key on any fleet, so its counter shows where a key is placed.
  constexpr int count = 600;
  const auto place_all = [&](const larder::database& db) {
    for (int n = 0; n < count; ++n) {
      db.remember("n", larder::policy{}.in_namespace(std::to_string(n)), [] { return 0; });
    }
  };
  const auto held = [&] {
    std::vector<std::size_t> sizes;
    for (const memcached_server& server : f.servers)
      sizes.push_back(server.keys(":namespace:").size());
    return sizes;
  };
  place_all(f.open({0, 1, 2}));
  std::vector<std::size_t> shares = held();
  for (std::size_t i = 0; i < 3; ++i) CHECK(shares[i] == Approx(count / 3.0).margin(70));

  place_all(f.open({0, 1, 2, 3}));
  shares[3] = held()[3];
  CHECK(held() == shares);
  CHECK(shares[3] == Approx(count / 4.0).margin(65));
}

}  // namespace placement
