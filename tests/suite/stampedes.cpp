#include "support/blog.hpp"
#include "support/sql_function.hpp"

#include <catch2/catch.hpp>

#include <csignal>
#include <filesystem>
#include <fstream>
#include <future>
#include <thread>

namespace stampedes {

using namespace support;
using namespace std::chrono_literals;

/// `slow()` in SQL calls `body`, and gives 1 unless that throws.
larder::options with_slow(const std::function<void()>& body, std::chrono::milliseconds wait = 60s) {
  return {.pool_size = 2, .fill_timeout = wait, .on_connect = sql_function("slow", [&body] {
                                                  return body(), 1;
                                                })};
}

int total(const larder::database& db) {
  return db.query<int>("SELECT sum(likes) * slow() FROM posts").one();
}

/// How many of 16 threads got the right answer.
int crowd(const larder::database& db) {
  std::vector<std::future<int>> threads(16);
  for (auto& each : threads) each = std::async(std::launch::async, [&] { return total(db); });
  int right = 0;
  for (auto& each : threads) {
    try {
      right += each.get() == 60 ? 1 : 0;
    } catch (const soci::soci_error&) {
      continue;
    }
  }
  return right;
}

void note_run(const std::string& path) {
  std::ofstream{path, std::ios::app} << '.';
}

TEST_CASE("32 threads in two processes run one cold, slow query once") {
  world w{{engine::sqlite_wal, GENERATE(store::memcached, store::three_servers)}};
  INFO(w.is);
  w.data().define("CREATE TABLE posts(likes INTEGER); INSERT INTO posts VALUES (60)");
  const scratch_folder folder;
  const std::function<void()> slow = [&] {
    note_run(folder / "runs");
    std::this_thread::sleep_for(300ms);
  };
  const larder::database db = w.open(with_slow(slow));
  process other{[&] { return crowd(db); }};
  CHECK(crowd(db) == 16);
  CHECK(other.wait() == 16);
  CHECK(std::filesystem::file_size(folder / "runs") == 1);
}

TEST_CASE("if the filler throws, one of the waiters takes over") {
  std::atomic<int> runs{0};
  const std::function<void()> slow = [&] {
    std::this_thread::sleep_for(100ms);
    if (++runs == 1) throw std::runtime_error{"the first one fails"};
  };
  blog b{{engine::sqlite_wal, GENERATE(store::in_process, store::memcached)}, with_slow(slow)};
  INFO(b.is);
  CHECK(crowd(b.db) == 15);
  CHECK(runs == 2);
}

TEST_CASE("if the filler dies, the others finish") {
  bool dying = false;
  const std::function<void()> slow = [&] {
    if (dying) raise(SIGKILL);
  };
  blog b{{engine::sqlite_wal, store::memcached}, with_slow(slow, 300ms)};
  CHECK(process{[&] { return dying = true, total(b.db); }}.wait() == 128 + SIGKILL);
  CHECK(crowd(b.db) == 16);
  b.selects();
  CHECK(total(b.db) == 60);
  CHECK(b.selects() == 0);
}

TEST_CASE("a waiter does not take a result from before a commit that it must see") {
  std::promise<void> started;
  std::promise<void> written;
  std::atomic<int> runs{0};
  const std::function<void()> slow = [&] {
    if (++runs > 1) return;
    started.set_value();
    written.get_future().wait();
    std::this_thread::sleep_for(50ms);
  };
  blog b{{engine::sqlite_wal, GENERATE(store::in_process, store::memcached)}, with_slow(slow)};
  INFO(b.is);
  auto filler = std::async(std::launch::async, [&] { return total(b.db); });
  started.get_future().wait();
  b.posts.remove(1);
  written.set_value();
  CHECK(total(b.db) == 50);
  CHECK(filler.get() == 60);
  CHECK(total(b.db) == 50);
}

}  // namespace stampedes
