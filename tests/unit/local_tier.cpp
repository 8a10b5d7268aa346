// The in-process tier: keys, the budget, eviction, and readers that take no lock.

#include "cache/local_tier.hpp"

#include <catch2/catch.hpp>

#include <future>
#include <string>

namespace tier {

using namespace larder::cache;
using larder::base::pin;

constexpr std::size_t budget = 100'000;

/// Stores the number under its own digits.
void put(local_tier& entries, int number, std::size_t bytes = 1000) {
  entries.put({0, std::to_string(number)}, {std::make_shared<int>(number), bytes});
}

std::shared_ptr<const int> get(const local_tier& entries, int number) {
  return entries.get<int>({0, std::to_string(number)});
}

TEST_CASE("an entry is found by its whole key and its space, and replaced by the same") {
  local_tier entries{budget};
  const std::string_view key{"a\0b", 3};
  entries.put({1, key}, {std::make_shared<int>(1), 0});
  CHECK(entries.get<int>({2, key}) == nullptr);
  CHECK(entries.get<int>({1, "a"}) == nullptr);
  const auto first = entries.get<int>({1, key});
  const std::size_t bytes = entries.used().bytes;

  entries.put({1, key}, {std::make_shared<int>(2), 0});
  CHECK(*entries.get<int>({1, key}) == 2);
  CHECK(*first == 1);
  CHECK(entries.used().entries == 1);
  CHECK(entries.used().bytes == bytes);
}

TEST_CASE("the budget holds, bookkeeping included, and what is evicted is freed") {
  local_tier entries{budget};
  const std::weak_ptr<const int> oldest = [&] {
    auto unread = std::make_shared<int>(0);
    entries.put({1, "unread"}, {unread, 0});
    return unread;
  }();
  std::size_t most = 0;
  for (int number = 0; number < 5000; ++number) {
    put(entries, number, 0);
    most = std::max(most, entries.used().bytes);
  }
  CHECK(most <= budget);
  CHECK(most > budget * 9 / 10);
  CHECK(entries.used().entries < budget / 100);
  CHECK(entries.used().entries + entries.used().evictions == 5001);
  CHECK(oldest.expired());
}

TEST_CASE("an entry of over half the budget is refused, and evicts nothing") {
  local_tier entries{budget};
  put(entries, 1);
  put(entries, 2, budget / 2);
  CHECK(get(entries, 1) != nullptr);
  CHECK(get(entries, 2) == nullptr);
  CHECK_FALSE(local_tier{0}.enabled());
}

TEST_CASE("a scan does not flush the entries that are read again") {
  local_tier entries{budget};
  for (int hot = 0; hot < 40; ++hot) {
    put(entries, hot);
    get(entries, hot);
  }
  for (int scanned = 100; scanned < 2000; ++scanned) put(entries, scanned);
  for (int hot = 0; hot < 40; ++hot) CHECK(get(entries, hot) != nullptr);
}

TEST_CASE("a pinned reader keeps an entry that has been evicted") {
  local_tier entries{budget};
  put(entries, 0);
  const std::weak_ptr<const int> value = get(entries, 0);
  const auto replace_often = [&] {
    for (int times = 0; times < 500; ++times) put(entries, 0);
  };
  {
    const pin held;
    const local_entry* found = entries.find(held, {0, "0"});
    std::async(std::launch::async, replace_often).get();
    REQUIRE_FALSE(value.expired());
    CHECK(found->value() == value.lock());
  }
  replace_often();
  CHECK(value.expired());
}

TEST_CASE("an entry is current until one of its counters is bumped, or it expires") {
  bump_log log{4096};
  const std::array reads{dependency{counter::objects("a")}, dependency{counter::objects("b")}};
  const auto entry = local_entry::make({0, "k"}, {}, reads, log.now(), 0, nullptr);
  log.bump(std::array{counter::objects("c").id(), counter::object("a").id()});
  moment at;
  CHECK(entry->is_current(log, log.now(), at));
  log.bump(std::array{counter::objects("b").id()});
  CHECK_FALSE(entry->is_current(log, log.now(), at));

  auto terms = std::make_unique<entry_terms>();
  terms->expires = clock::now();
  at = {};
  CHECK_FALSE(local_entry::make({0, "k"}, {}, reads, log.now(), 0, std::move(terms))
                  ->is_current(log, log.now(), at));
}

TEST_CASE("threads that insert, replace, evict and read never get another key's entry") {
  local_tier entries{4 * budget};
  const auto churn = [&](int stride) {
    int wrong = 0;
    for (int turn = 0; turn < 20'000; ++turn) {
      const int number = turn * stride % 5003;
      const auto found = get(entries, number);
      wrong += found && *found != number ? 1 : 0;
      if (!found || turn % 8 == 0) put(entries, number, 0);
    }
    return wrong;
  };
  std::vector<std::future<int>> threads;
  for (const int stride : {1, 1, 7, 11}) {
    threads.push_back(std::async(std::launch::async, churn, stride));
  }
  for (auto& each : threads) CHECK(each.get() == 0);
  CHECK(entries.used().bytes <= 4 * budget);
  CHECK(entries.used().evictions > 0);
}

}  // namespace tier
