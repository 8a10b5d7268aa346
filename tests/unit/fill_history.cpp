// Which fills count as quick follows the distance to memcached, but not its stalls.

#include "core/fill_history.hpp"

#include <catch2/catch.hpp>

namespace history {

using namespace std::chrono_literals;

TEST_CASE("a fill is quick beside what a look in memcached usually costs") {
  larder::core::fill_history seen;
  const auto look_often = [&](std::chrono::nanoseconds took) {
    for (int look = 0; look < 50; ++look) seen.note_vain_look(took);
  };
  look_often(10us);
  CHECK(seen.is_quick(90us));
  CHECK_FALSE(seen.is_quick(900us));

  look_often(1ms);
  CHECK(seen.is_quick(900us));
  CHECK_FALSE(seen.is_quick(1100us));

  seen.note_vain_look(150ms);
  CHECK_FALSE(seen.is_quick(2ms));

  seen.note_vain_look(200us);
  CHECK_FALSE(seen.is_quick(900us));
}

}  // namespace history
