// find_many takes what it can from the cache, and runs one query for the rest.

#include "example.hpp"

int main() {
  const larder::database db = open_example();
  const larder::repository<post> posts{db};

  const auto slugs = [&] {
    std::string all;
    for (const auto& found : posts.find_many({3, 1, 99, 2}))
      all += found ? found->slug + ' ' : "- ";
    return all;
  };
  show(db, "four ids", 1, slugs);
  show(db, "again", 0, slugs);
  show(db, "one of them by find", 0, [&] { return posts.find(2)->slug; });
}
