// Every value comes back as it went in: from the database, from the process and from memcached.

#include "property.hpp"
#include "support/story.hpp"

#include <bit>
#include <cmath>
#include <map>

namespace round_trips {

using namespace support;
using instant = std::chrono::sys_time<std::chrono::microseconds>;

/// Any double but NaN, which SQLite cannot hold.
double any_real() {
  const auto bits = *rc::gen::resize(100, rc::gen::arbitrary<std::uint64_t>());
  const auto edge = *rc::gen::element(0.0, -0.0, 0.1, 5e-324, 0x1p63, HUGE_VAL, -HUGE_VAL);
  const auto number = std::bit_cast<double>(bits);
  return std::isnan(number) || bits % 4 == 0 ? edge : number;
}

std::string any_bytes() {
  const auto bytes = *rc::gen::arbitrary<std::vector<unsigned char>>();
  return {bytes.begin(), bytes.end()};
}

/// Two processes on one column with no type, so that SQLite converts nothing.
struct cell_store : world {
  cell_store() : world{{engine::sqlite_wal, store::memcached}} {
    first.execute("CREATE TABLE cell(v); INSERT INTO cell VALUES (NULL)");
  }

  /// Runs `read` as a miss, as a hit in the process, and as a hit in memcached.
  void in_each_tier(const std::function<void(const larder::database&)>& read) {
    selects();
    const larder::statistics before = second.stats();
    for (const larder::database* from : {&first, &first, &second}) {
      read(*from);
      (void)from->status();  // Its stores have reached memcached once this is answered.
    }
    RC_ASSERT(selects() == 1U);
    RC_ASSERT((second.stats() - before).shared_hits == 1U);
  }

  template <class T>
  void check(const T& item) {
    first.execute("REPLACE INTO cell(rowid, v) VALUES (?, ?)", ++row, item);
    in_each_tier([&](const larder::database& from) {
      const bool same = from.query<T>("SELECT v FROM cell WHERE rowid = ?", row).one() == item;
      RC_ASSERT(same);
    });
  }

  larder::database first = open();
  larder::database second = open();
  int row = 1;
};

TEST_CASE("every SQL value keeps its kind and its bits") {
  cell_store place;
  property::holds(60, [&](std::int64_t number) {
    using larder::value;
    const std::string bytes = any_bytes();
    for (const value& item : {value{}, value::of_integer(number), value::of_real(any_real()),
                              value::of_text(bytes), value::of_blob(bytes)}) {
      place.first.execute("INSERT INTO cell(rowid, v) VALUES (?, ?)", ++place.row, item);
      place.in_each_tier([&](const larder::database& from) {
        const auto found = from.query("SELECT v FROM cell WHERE rowid = ?", place.row).one();
        RC_ASSERT(literal(found[0]) == literal(item));
      });
    }
  });
}

TEST_CASE("every C++ value comes back equal") {
  cell_store place;
  property::holds(30, [&](std::int64_t wide, bool truth) {
    constexpr std::int64_t year_1 = -62'135'596'800'000'000;
    constexpr std::int64_t year_10000 = 253'402'300'800'000'000;
    const auto time = *rc::gen::resize(100, rc::gen::inRange(year_1, year_10000));
    place.check(wide);
    place.check(static_cast<std::int8_t>(wide));
    place.check(static_cast<std::uint32_t>(wide));
    place.check(truth);
    place.check(any_real());
    place.check(static_cast<float>(wide) / 3);
    place.check(truth ? std::optional{any_bytes()} : std::nullopt);
    place.check(*rc::gen::arbitrary<std::vector<unsigned char>>());
    place.check(instant{std::chrono::microseconds{time}});
  });
}

TEST_CASE("every remembered object comes back equal") {
  using nested = std::map<std::string, std::vector<std::pair<std::uint64_t, bool>>>;
  cell_store place;
  property::holds(30, [&](const nested& item) {
    const std::string name = std::to_string(++place.row);
    place.in_each_tier([&](const larder::database& from) {
      const nested found = from.remember(name, [&] {
        from.query("SELECT v FROM cell WHERE rowid = ?", place.row).all();
        return item;
      });
      RC_ASSERT(found == item);
    });
  });
}

}  // namespace round_trips
