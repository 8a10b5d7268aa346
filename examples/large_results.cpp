// A large result, whole or as a list of ids. Give memcached servers as arguments to see it split
// into chunks there.

#include "example.hpp"

int main(int argc, char** argv) {
  const larder::database db = open_example({.memcached = {argv + 1, argv + argc}});
  const larder::repository<user> users{db};
  db.execute(R"(with recursive n(i) as (select 3 union all select i + 1 from n where i < 100000)
                insert into users select i, hex(randomblob(10)) from n)");

  const auto whole = [&] { return users.select().all().size(); };
  show(db, "all the users", 1, whole);
  show(db, "again", 0, whole);

  const auto first = [&] { return users.select().limit(1000).by_ids().all().front().name; };
  show(db, "a thousand, by ids", 2, first);
  show(db, "again", 0, first);
  users.update({1, "anne"});
  show(db, "after an update: the ids and that one row", 2, first);
}
