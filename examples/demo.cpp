// A miss, a hit, and what each kind of write invalidates.

#include "example.hpp"

using larder::col;

int main() {
  const larder::database db = open_example();
  const larder::repository<post> posts{db};

  const auto read_all = [&](std::uint64_t first, std::uint64_t fourth, std::uint64_t select) {
    show(db, "find(1), under Object", first, [&] { return posts.find(1)->likes; });
    show(db, "find(4), under Object", fourth, [&] { return posts.find(4) ? "found" : "absent"; });
    show(db, "select sum(likes), under Objects", select,
         [&] { return db.query<int>("select sum(likes) from posts").one(); });
  };

  std::cout << "First reads go to the database\n";
  read_all(1, 1, 1);
  std::cout << "Second reads do not\n";
  read_all(0, 0, 0);

  std::cout << "Updating row 1 drops that row and the table's selects\n";
  posts.update({.id = 1, .user_id = 1, .slug = "hello", .likes = 11});
  read_all(1, 0, 1);

  std::cout << "Inserting row 4 drops its cached absence and the selects\n";
  posts.insert({.user_id = 2, .slug = "new", .likes = 5});
  read_all(0, 1, 1);

  std::cout << "Deleting row 4 in raw SQL does the same\n";
  db.execute("delete from posts where slug = :slug", "new");
  read_all(0, 1, 1);

  std::cout << "A mass update drops everything of the table\n";
  posts.update_where(col<&post::likes> > 0, larder::set<&post::likes>(1));
  read_all(1, 1, 1);

  std::cout << "A rollback drops nothing\n";
  db.execute("begin; delete from posts; rollback");
  read_all(0, 0, 0);
}
