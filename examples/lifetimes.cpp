// Lifetimes: a default, one for a table, and one for a query. Writes invalidate whatever they are.

#include "example.hpp"

#include <thread>

using namespace std::chrono_literals;

int main() {
  const larder::database db = open_example({.ttl = 90 * 24h, .tables = {{"users", {.ttl = 0s}}}});
  const larder::repository<user> users{db};
  const larder::repository<post> posts{db};

  const auto twice = [&](std::string_view label, std::uint64_t second_time, auto read) {
    show(db, label, 1, read);
    std::this_thread::sleep_for(30ms);
    show(db, "  30 ms later", second_time, read);
  };
  twice("the default of 90 days", 0, [&] { return posts.find(1)->slug; });
  twice("a table that is left uncached", 1, [&] { return users.find(1)->name; });
  twice("a query kept for 20 ms", 1, [&] { return posts.select().ttl(20ms).count(); });
  twice("a query kept for ever", 0, [&] { return posts.select().ttl(larder::forever).count(); });
}
