#pragma once

#include "data.hpp"

#include <cmath>
#include <cstdint>
#include <random>
#include <vector>

namespace bench {

/// Draws 1 to `count`, the nth with weight 1 / n^0.99.
class zipf {
 public:
  zipf(std::int64_t count, unsigned seed)
      : random_{seed},
        rank_{static_cast<std::size_t>(count), 0.5, static_cast<double>(count) + 0.5,
              [](double n) { return std::pow(n, -0.99); }} {}

  std::int64_t next() { return rank_(random_) + 1; }

 private:
  std::mt19937_64 random_;
  std::discrete_distribution<std::int64_t> rank_;
};

struct operation {
  enum class kind { read_user, read_posts, write_user, write_post };

  kind action;
  std::int64_t user_id;
  std::int64_t post_id;
};

/// 65% a user by id, 30% one user's posts, 2.5% update one user, 2.5% update one post.
class trace {
 public:
  operation next() {
    const std::int64_t user_id = users_.next();
    const auto nth_post = static_cast<std::int64_t>(random_() % posts_each);
    return {static_cast<operation::kind>(mix_(random_)), user_id, user_id * posts_each - nth_post};
  }

  std::vector<operation> take(std::size_t count) {
    std::vector<operation> all(count);
    for (operation& each : all) each = next();
    return all;
  }

 private:
  zipf users_{user_count, 1};
  std::mt19937_64 random_{2};
  std::discrete_distribution<int> mix_{65, 30, 2.5, 2.5};
};

}  // namespace bench
