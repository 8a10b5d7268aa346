// Uses each public header, and succeeds only if the cache works.

#include <larder/install.hpp>
#include <larder/larder.hpp>
#include <larder/prometheus.hpp>
#include <larder/soci.hpp>

#include <soci/soci.h>

#include <iostream>

namespace {

struct note {
  std::int64_t id{};
  std::string text{};
};

constexpr auto mapping(larder::type<note>) {
  return larder::table("notes", larder::key("id", &note::id).generated(),
                       larder::column("text", &note::text));
}

void expect(bool holds, const char* what) {
  if (!holds) throw std::runtime_error{what};
}

template <class Error>
bool throws(const larder::database& db, const char* sql) {
  try {
    db.execute(sql);
    return false;
  } catch (const Error&) {
    return true;
  }
}

}  // namespace

int main() try {
  const larder::database db{"sqlite3://:memory:"};
  db.execute("create table notes(id integer primary key, text text not null)");
  const larder::repository<note> notes{db};
  const note first = notes.insert({.text = "old"});

  const larder::statistics before = db.stats();
  expect(notes.find(first.id)->text == "old" && notes.find(first.id)->text == "old", "find");
  expect((db.stats() - before).queries == 1, "the second find ran SQL");
  db.transact([&] { notes.update({first.id, "new"}); });
  const auto text = [&] { return db.query("select text from notes").one().get<std::string>(0); };
  expect(db.remember("text", text) == "new", "remember");
  expect(notes.where(larder::col<&note::text> == "new").count() == 1, "where");

  soci::session sql{larder::backend(db), ""};
  int count = 0;
  sql << "select count(*) from notes", soci::into(count);
  expect(count == 1, "the SOCI backend");

  expect(throws<larder::usage_error>(db, "select ?"), "larder's errors");
  expect(throws<soci::soci_error>(db, "nonsense"), "SOCI's errors");
  expect(larder::to_prometheus(db.stats()).find("\"notes\"") != std::string::npos, "metrics");
  expect(!larder::install_script().empty(), "the install script");
} catch (const std::exception& problem) {
  std::cerr << "consumer failed: " << problem.what() << '\n';
  return 1;
}
