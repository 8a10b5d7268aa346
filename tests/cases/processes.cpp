// Processes that differ in their start, their clock, their build or their timing stay right.

#include "support/interrupted.hpp"
#include "support/story.hpp"

#include <sys/syscall.h>
#include <unistd.h>

#include <ctime>
#include <filesystem>

namespace processes {

thread_local std::time_t seconds_ahead = 0;

}  // namespace processes

// Takes the place of the C library's in this program, so that a test can set the wall clock wrong.
// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name)
extern "C" __attribute__((no_sanitize("thread", "address", "undefined"))) int clock_gettime(
    clockid_t which, timespec* now) noexcept {
  const auto result = static_cast<int>(syscall(SYS_clock_gettime, which, now));
  if (which == CLOCK_REALTIME) now->tv_sec += processes::seconds_ahead;
  return result;
}

namespace processes {

using namespace support;
using enum step::kind;
using enum step::actor;

constexpr const char* label = "SELECT label FROM shelves WHERE id = 1";
constexpr const char* relabel = "UPDATE shelves SET label = 'high' WHERE id = 1";

TEST_CASE("the writer that another test starts", "[.]") {
  const char* const url = std::getenv("WRITER_URL");
  REQUIRE(url != nullptr);
  const larder::database db{url,
                            {.memcached = {std::getenv("WRITER_MEMCACHED")},
                             .prefix = std::getenv("WRITER_PREFIX"),
                             .cache_timeout = std::chrono::seconds{10}}};
  CHECK(db.execute(relabel) == 1);
}

TEST_CASE("a program that was started apart bumps the very same counters") {
  pantry p{GENERATE(filter([](setup each) { return each.cache == store::memcached; },
                           from_range(every_setup())))};
  INFO(p.is);
  p.play({cached, label, "'top'"});
  p.play({cached, "SELECT label FROM shelves WHERE id = 2", "'low'"});
  process writer{
      {"env", "WRITER_URL=" + p.data().url(), "WRITER_MEMCACHED=" + p.servers().front()->address(),
       "WRITER_PREFIX=" + p.options().prefix, std::filesystem::read_symlink("/proc/self/exe"),
       "the writer that another test starts", "--out=/dev/null"}};
  REQUIRE(writer.wait() == 0);
  p.play({cached, label, "'high'"});
  p.play({kept, "SELECT label FROM shelves WHERE id = 2", "'low'"});
}

TEST_CASE("a reader whose clock is ahead sees a later write") {
  pantry p{GENERATE(from_range(shared_setups())), {.ttl = std::chrono::hours{1}}};
  INFO(p.is);
  const auto read_ahead = [&](const char* rows) {
    const auto before = std::chrono::system_clock::now();
    seconds_ahead = 180;
    CHECK(std::chrono::system_clock::now() >= before + std::chrono::minutes{2});
    p.play({cached, label, rows});
    seconds_ahead = 0;
  };
  read_ahead("'top'");
  p.play({runs, relabel, "", peer});
  read_ahead("'high'");
}

TEST_CASE("a write between a read and its store leaves no stale entry") {
  pantry p{GENERATE(from_range(every_setup()))};
  const std::string writer = GENERATE("this process", "another process", "another program");
  INFO(p.is << "; " << writer);
  p.peer();
  interrupted::meanwhile = [&] {
    if (writer == "this process") p.db.execute(relabel);
    if (writer == "another process") p.play({runs, relabel, "", peer});
    if (writer == "another program") p.play({outside, relabel});
  };
  CHECK(p.self.query<interrupted>(label).one().text == "top");
  CHECK(p.self.query<interrupted>(label).one().text == "high");
  p.play({cached, label, "'high'"});
}

struct shelf {
  int id{};
  std::string label{};
};

constexpr auto mapping(larder::type<shelf> /*unused*/) {
  return larder::table("shelves", larder::key("id", &shelf::id),
                       larder::column("label", &shelf::label));
}

struct rebuilt_shelf {
  std::optional<std::string> label{};
  std::int64_t id{};
};

constexpr auto mapping(larder::type<rebuilt_shelf> /*unused*/) {
  return larder::table("shelves", larder::column("label", &rebuilt_shelf::label),
                       larder::key("id", &rebuilt_shelf::id));
}

TEST_CASE("two builds with different structs read right, and invalidate each other") {
  pantry p{GENERATE(from_range(shared_setups()))};
  INFO(p.is);
  const larder::database later = p.open();
  const larder::repository<shelf> old_build{p.db};
  const larder::repository<rebuilt_shelf> new_build{later};
  const auto read_both = [&](const std::string& text) {
    CHECK(old_build.find(1)->label == text);
    CHECK(new_build.find(1)->label == text);
    CHECK(p.db.remember("shelf", [&] { return *old_build.find(1); }).label == text);
    CHECK(later.remember("shelf", [&] { return *new_build.find(1); }).label == text);
  };
  read_both("top");
  old_build.update({1, "high"});
  read_both("high");
  new_build.update({"higher", 1});
  read_both("higher");
  p.selects();
  read_both("higher");
  CHECK(p.selects() == 0);
}

TEST_CASE("a deploy that changes the prefix or the scopes still invalidates the old build") {
  pantry p{GENERATE(from_range(shared_setups()))};
  INFO(p.is);
  larder::options changed = p.options();
  if (GENERATE(true, false)) {
    changed.prefix += "-next";
  } else {
    changed.scopes = {"shelves.label"};
  }
  const larder::database next{p.data().url(), changed};
  check_cached(p.db, label, "'top'");
  check_cached(next, label, "'top'");
  p.db.execute(relabel);
  p.let_others_notice();
  check_cached(next, label, "'high'");
  next.execute("DELETE FROM shelves");
  p.let_others_notice();
  check_cached(p.db, label, "");
}

TEST_CASE("larder's own look-ups are never cached, so repeated reads add no keys") {
  pantry p{GENERATE(from_range(every_setup()))};
  INFO(p.is);
  p.play({cached, label, "'top'"});
  const std::size_t keys = p.keys("").size();
  const std::uint64_t entries = p.db.stats().local_entries;
  for (int times = 0; times < 100; ++times) p.play({kept, label, "'top'"});
  CHECK(p.keys("").size() == keys);
  CHECK(p.db.stats().local_entries == entries);
  CHECK(entries <= 1);
}

}  // namespace processes
