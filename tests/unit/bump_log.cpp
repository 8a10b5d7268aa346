// The log may forget a bump, but never so that an entry is kept wrongly.

#include "cache/bump_log.hpp"

#include <catch2/catch.hpp>

#include <future>
#include <map>
#include <random>

namespace bumps {

using larder::cache::bump_log;
using larder::cache::tick;

void bump(bump_log& log, std::uint64_t id) {
  log.bump({&id, 1});
}

bool unchanged(const bump_log& log, std::uint64_t id, tick since) {
  return log.unchanged({&id, 1}, since);
}

TEST_CASE("a bump ends what was read before it, of that counter alone") {
  bump_log log{4096};
  const tick before = log.now();
  bump(log, 7);
  CHECK_FALSE(unchanged(log, 7, before));
  CHECK(unchanged(log, 7, log.now()));
  CHECK(unchanged(log, 8, before));
  CHECK_FALSE(log.unchanged(std::array<std::uint64_t, 3>{8, 7, 9}, before));

  const tick later = log.now();
  log.bump_everything();
  CHECK_FALSE(unchanged(log, 8, later));
  CHECK_FALSE(log.unchanged({}, later));
  CHECK(unchanged(log, 8, log.now()));
}

TEST_CASE("a log that is far too small still never misses a bump") {
  bump_log log{0};
  std::mt19937_64 random;
  std::map<std::uint64_t, tick> last_bumps;
  for (int turn = 0; turn < 5000; ++turn) {
    const std::array<std::uint64_t, 5> ids{random() % 500, random() % 500, random() % 500,
                                           random() % 500, random() % 500};
    log.bump(ids);
    for (const std::uint64_t id : ids) last_bumps[id] = log.now();
  }
  CHECK(log.bytes() == 1024);
  for (const auto& [id, bumped] : last_bumps) {
    CHECK_FALSE(unchanged(log, id, bumped - 1));
    CHECK(unchanged(log, id, log.now()));
  }
}

TEST_CASE("a reader who has a tick sees its bump, while a writer pushes it out of the log") {
  // All the ids fall in one bucket, and the bump of tick n is of id n * 16.
  constexpr tick last = 100'000;
  bump_log log{0};
  auto writer = std::async(std::launch::async, [&] {
    for (tick next = 2; next <= last; ++next) bump(log, next * 16);
  });
  int missed = 0;
  for (tick seen = 0; seen < last;) {
    seen = log.now();
    for (tick each = std::max<tick>(seen, 6) - 4; each <= seen; ++each) {
      missed += unchanged(log, each * 16, each - 1) ? 1 : 0;
    }
  }
  CHECK(missed == 0);
}

}  // namespace bumps
