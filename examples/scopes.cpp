// With a scope, one user's selects survive writes to other users' rows.

#include "example.hpp"

using larder::col;

int main() {
  const larder::database db = open_example({.scopes = {"posts.user_id"}});
  const larder::repository<post> posts{db};

  const auto anns = [&] { return posts.where(col<&post::user_id> == 1).count(); };
  const auto bobs = [&] {
    return db.query<int>("select count(*) from posts where user_id = 2").one();
  };
  show(db, "ann's posts", 1, anns);
  show(db, "bob's posts", 1, bobs);

  posts.insert({.user_id = 2, .slug = "more"});
  show(db, "ann's, after bob posts", 0, anns);
  show(db, "bob's, after bob posts", 1, bobs);

  db.execute("update posts set user_id = 1 where slug = 'more'");
  show(db, "ann's, after a post moves to her", 1, anns);
  show(db, "bob's, after it leaves him", 1, bobs);
}
