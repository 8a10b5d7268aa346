// Many threads ask for one cold, slow result, and one of them runs the query.

#include "example.hpp"

#include <atomic>
#include <thread>
#include <vector>

int main() {
  const larder::database db = open_example();
  const auto slow = db.query<int>(R"(
      with recursive n(i) as (select 1 union all select i + 1 from n where i < 200000)
      select count(*) from n, posts)");

  show(db, "32 threads at once", 1, [&] {
    std::atomic<int> right{0};
    {
      std::vector<std::jthread> threads(32);
      for (auto& each : threads)
        each = std::jthread{[&] { right += slow.one() == 600000 ? 1 : 0; }};
    }
    return std::to_string(right) + " right answers";
  });
}
