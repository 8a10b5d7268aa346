#include "stage.hpp"

#include <fmt/core.h>
#include <soci/postgresql/soci-postgresql.h>

#include <future>
#include <utility>

namespace postgresql {
namespace {

std::string rows_as_text(const larder::answer& got) {
  std::string text;
  for (const larder::row& each : got.rows) {
    if (!text.empty()) text += ',';
    for (std::size_t i = 0; i < each.size(); ++i) {
      text += (i > 0 ? "/" : "") + (each[i].is_null() ? "NULL" : each.get<std::string>(i));
    }
  }
  return text.empty() ? "none" : text;
}

std::string defined(postgres_database& data, const std::string& more) {
  static int stages = 0;
  data.run(R"(CREATE TABLE t(id int PRIMARY KEY, v text);
              CREATE TABLE u(id int PRIMARY KEY, t_id int, n int);
              INSERT INTO t VALUES (1, 'a'), (2, 'b'); INSERT INTO u VALUES (1, 1, 10);)" +
           more + ";" + larder::install_script());
  return fmt::format("stage{}", ++stages);
}

}  // namespace

stage::stage(const std::string& more, postgres_server& server)
    : data{server}, prefix{defined(data, more)}, db{open()} {}

larder::options stage::options(larder::options base) {
  static const memcached_server cache;
  if (base.memcached.empty()) {
    base.memcached = {cache.address()};
    base.cache_timeout = 10s;  // A busy machine is not an outage.
  }
  base.prefix = prefix;
  base.on_connect = [this, own = base.on_connect](soci::session& connection) {
    data.count_selects(connection);
    if (own) own(connection);
  };
  return base;
}

std::uint64_t stage::selects() {
  const std::uint64_t before = std::exchange(selects_seen, data.selects());
  return selects_seen - before;
}

soci::session stage::plain() const {
  return soci::session{*soci::factory_postgresql(), data.connect_string()};
}

bool stage::someone_waits() const {
  return eventually([&] { return data.run("SELECT 1 FROM pg_locks WHERE NOT granted") == "1"; },
                    25);
}

std::string shown(const larder::answer& got) {
  constexpr std::array origins{" hit", " miss", " bypass", " write"};
  return rows_as_text(got) + origins.at(static_cast<std::size_t>(got.cache));
}

std::string twice(const larder::answer& first, const larder::answer& second) {
  if (second.cache == larder::origin::hit && rows_as_text(first) == rows_as_text(second)) {
    return rows_as_text(second);
  }
  return fmt::format("{} ({}), then {} ({})", shown(first), first.reason, shown(second),
                     second.reason);
}

std::string role(const std::string& name) {
  return fmt::format(
      "DO $$ BEGIN CREATE ROLE {} LOGIN; EXCEPTION WHEN duplicate_object THEN END $$;", name);
}

std::string on_another_thread(const larder::database& db, const char* sql) {
  return std::async(std::launch::async, [&] { return ask(db, sql); }).get();
}

std::string fences(const stage& s) {
  return s.data.run(
      "SELECT count(*) FROM pg_locks WHERE locktype = 'advisory' AND mode = 'ShareLock'");
}

}  // namespace postgresql
