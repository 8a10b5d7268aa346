// Quick refills leave memcached out while it is of no use to them.

#include "support/blog.hpp"
#include "support/proxy.hpp"

#include <catch2/catch.hpp>

namespace refills {

using namespace support;

/// One process has written and reread post 1 so often that its refills no longer ask memcached. It
/// reaches that by a slow way, so that its queries count as quick in any build.
struct lone_reader : blog {
  lone_reader() : blog{{engine::sqlite_wal, store::memcached}} {
    slow_way.delay_replies(std::chrono::microseconds{500});
    larder::options settings = options();
    settings.memcached = {slow_way.address()};
    db = larder::database{data().url(), settings};
    posts = larder::repository<post>{db};
    // A busy machine makes some fills slow, and those do not count.
    for (int round = 0; round < 2000 && !has_stopped; ++round) {
      has_stopped = write_and_count_trips() == 0;
    }
  }

  void write() { db.execute("UPDATE posts SET likes = ? WHERE id = 1", ++likes); }

  std::uint64_t write_and_count_trips() {
    write();
    const std::uint64_t before = db.stats().round_trips;
    selects();
    REQUIRE(posts.find(1)->likes == likes);
    REQUIRE(posts.find(1)->likes == likes);
    REQUIRE(selects() == 1);
    return db.stats().round_trips - before;
  }

  proxy slow_way{servers().front()->address()};
  int likes = 0;
  bool has_stopped = false;
};

TEST_CASE_METHOD(lone_reader, "a refill that stays in the process is ended by another's write") {
  REQUIRE(has_stopped);
  CHECK(likes > 256);
  open().execute("UPDATE posts SET likes = -1 WHERE id = 1");
  CHECK(posts.find(1)->likes == -1);
}

TEST_CASE_METHOD(lone_reader, "an object that is built on such a refill is still shared") {
  REQUIRE(has_stopped);
  CHECK(db.remember("page", [&] { return posts.find(1)->likes; }) == likes);
  const larder::database other = open();
  CHECK(eventually([&] { return !keys(":fragment:").empty(); }));
  CHECK(other.remember("page", [] { return -1; }) == likes);
  write();
  CHECK(other.remember("page", [] { return -1; }) == -1);
}

TEST_CASE_METHOD(lone_reader, "refills ask memcached again once another process fills first") {
  REQUIRE(has_stopped);
  const larder::repository<post> other{open({.local_bytes = 0})};
  const auto shared_hits_in = [&](int rounds) {
    const std::uint64_t before = db.stats().shared_hits;
    for (int round = 0; round < rounds; ++round) {
      write();
      REQUIRE(other.find(1)->likes == likes);
      REQUIRE(other.find(1)->likes == likes);  // Its store has arrived by now.
      REQUIRE(posts.find(1)->likes == likes);
    }
    return db.stats().shared_hits - before;
  };
  CHECK(shared_hits_in(40) > 0);
  CHECK(shared_hits_in(40) == 40);
}

}  // namespace refills
