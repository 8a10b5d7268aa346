// A namespace for each user, dropped in constant time.

#include "example.hpp"

int main() {
  const larder::database db = open_example();
  const auto likes_of = [&](int id) {
    return [&db, id] {
      return db.query<int>("select sum(likes) from posts where user_id = ?", id)
          .in_namespace("user:" + std::to_string(id))
          .one();
    };
  };
  show(db, "user 1", 1, likes_of(1));
  show(db, "user 2", 1, likes_of(2));
  db.invalidate_namespace("user:1");
  show(db, "user 1, after dropping user:1", 1, likes_of(1));
  show(db, "user 2, after dropping user:1", 0, likes_of(2));
}
