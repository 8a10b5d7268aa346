// One entry for a page fragment. It depends, by itself, on all that it read.

#include "example.hpp"

using larder::col;

int main() {
  const larder::database db = open_example();
  const larder::repository<user> users{db};
  const larder::repository<post> posts{db};

  const auto profile = [&] {
    return db.remember("profile:1", [&] {
      const auto count = posts.where(col<&post::user_id> == 1).count();
      return users.find(1)->name + " has " + std::to_string(count) + " posts";
    });
  };
  show(db, "first time", 2, profile);
  show(db, "second time", 0, profile);
  users.update({2, "rob"});
  show(db, "after renaming someone else", 0, profile);
  users.update({1, "anne"});
  show(db, "after renaming its user", 1, profile);
}
