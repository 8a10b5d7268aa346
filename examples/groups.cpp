// A group keeps one user's entries on one memcached server. Give the servers as arguments:
//
//     example_groups 127.0.0.1:11211 127.0.0.1:11212

#include "example.hpp"

using larder::col;

int main(int argc, char** argv) {
  const larder::database db = open_example({.memcached = {argv + 1, argv + argc}});
  const larder::repository<post> posts{db};

  const auto page = [&] {
    const auto name =
        db.query<std::string>("select name from users where id = ?", 1).group("user:1").one();
    const auto own = posts.where(col<&post::user_id> == 1).group("user:1").all();
    return name + ", " + own.front().slug;
  };
  show(db, "first time", 2, page);
  show(db, "second time", 0, page);
}
