// Lifetimes at the values where memcached, or a rounding, would change their meaning.

#include "support/story.hpp"

#include <thread>

namespace lifetimes {

using namespace support;
using namespace std::chrono_literals;

TEST_CASE("a lifetime means the same at every length") {
  pantry p{GENERATE(from_range(every_setup()))};
  INFO(p.is);
  const auto selects_for_two_reads = [&](larder::lifetime ttl) {
    p.selects();
    for (int times = 0; times < 2; ++times) {
      CHECK(p.self.query<int>("SELECT grams FROM jars").ttl(ttl).one() == 250);
    }
    return p.selects();
  };
  CHECK(selects_for_two_reads(std::chrono::days{30} - 1s) == 1);
  CHECK(selects_for_two_reads(std::chrono::days{30}) == 1);
  CHECK(selects_for_two_reads(std::chrono::days{30} + 1s) == 1);
  CHECK(selects_for_two_reads(0s) == 2);
  CHECK_THROWS_AS(p.self.query<int>("SELECT 1").ttl(-1s).one(), larder::usage_error);

  selects_for_two_reads(20ms);
  std::this_thread::sleep_for(30ms);
  CHECK(selects_for_two_reads(20ms) > 0);
}

}  // namespace lifetimes
