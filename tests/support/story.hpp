#pragma once

// Tests that are tables of SQL: what is run, by whom, and what each read must give.

#include "support/transcript.hpp"
#include "support/world.hpp"

#include <catch2/catch.hpp>

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <thread>
#include <vector>

namespace support {

/// Gives `rows` each time, and comes to be a hit. That can take a moment after an outside write.
inline void check_cached(const larder::sql_runner& on, std::string_view sql,
                         std::string_view rows) {
  INFO(sql);
  larder::answer got = on.run(sql);
  const auto is_final = [&] {
    return transcript(got.rows) != rows || got.cache == larder::origin::hit;
  };
  const auto again = [&] {
    got = on.run(sql);
    return is_final();
  };
  const bool settled = is_final() || eventually(again);
  INFO(got.reason);
  REQUIRE(transcript(got.rows) == rows);
  REQUIRE(settled);
}

/// Gives `rows`, and is a hit at once.
inline void check_kept(const larder::sql_runner& on, std::string_view sql, std::string_view rows) {
  INFO(sql);
  const larder::answer got = on.run(sql);
  INFO(got.reason);
  REQUIRE(transcript(got.rows) == rows);
  REQUIRE(got.cache == larder::origin::hit);
}

/// Gives `rows` from the database, again and again, and says why.
inline void check_bypassed(const larder::sql_runner& on, std::string_view sql,
                           std::string_view rows, const std::string& reason = "") {
  INFO(sql);
  for (int times = 0; times < 3; ++times) {
    const larder::answer got = on.run(sql);
    REQUIRE(transcript(got.rows) == rows);
    REQUIRE(got.cache == larder::origin::bypass);
    REQUIRE_FALSE(got.reason.empty());
    // The first may have met a commit that the cache had not accounted for.
    const auto says_so = [&] { return on.run(sql).reason.find(reason) != std::string::npos; };
    if (times == 0 && !reason.empty()) REQUIRE(eventually(says_so));
  }
}

struct step {
  enum kind : std::uint8_t {
    runs,
    gives,     ///< Run once; it may come from anywhere.
    fails,     ///< With `rows` in the message.
    cached,    ///< As `check_cached`, and then a hit runs no SQL.
    kept,      ///< As `check_kept`, with no SQL.
    bypassed,  ///< As `check_bypassed`.
    outside,   ///< Another program runs it.
    defines,   ///< As `test_database::define`.
  };
  enum actor : std::uint8_t { self, peer };  ///< The peer is another process of the same service.

  kind what;
  const char* sql;
  const char* rows = "";
  actor who = self;
};

struct story {
  const char* name;
  std::vector<step> steps;
};

/// The tables that every story starts from, and a session on them with foreign keys on.
struct pantry : world {
  explicit pantry(setup chosen, larder::options base = {})
      : world{chosen}, settings{std::move(base)}, db{(stock(), open(settings))}, self{enter(db)} {}

  larder::options settings;
  larder::database db;
  larder::session self;

  larder::session& peer() { return peer_ ? *peer_ : peer_.emplace(enter(open(settings))); }

  /// Waits for as long as a commit through another cache may go unseen.
  void let_others_notice() const {
    if (!is.is_sqlite()) std::this_thread::sleep_for(std::chrono::milliseconds{100});
  }

  void play(const step& next) {
    INFO(next.sql);
    const larder::session& on = next.who == step::peer ? peer() : self;
    switch (next.what) {
      case step::runs:
        REQUIRE_NOTHROW(on.execute(next.sql));
        if (peer_ && is.cache == store::in_process) let_others_notice();
        return;
      case step::gives:
        REQUIRE(transcript(on.run(next.sql).rows) == next.rows);
        return;
      case step::fails:
        REQUIRE_THROWS_WITH(on.run(next.sql), Catch::Contains(next.rows, Catch::CaseSensitive::No));
        return;
      case step::cached:
        check_cached(on, next.sql, next.rows);
        [[fallthrough]];
      case step::kept:
        selects();
        check_kept(on, next.sql, next.rows);
        REQUIRE(selects() == 0);
        return;
      case step::bypassed:
        return check_bypassed(on, next.sql, next.rows);
      case step::outside:
        return data().outside(next.sql);
      case step::defines:
        return data().define(next.sql);
    }
  }

 private:
  void stock() const {
    data().define(R"(
      CREATE TABLE shelves(id INTEGER PRIMARY KEY, label TEXT);
      CREATE TABLE jars(id INTEGER PRIMARY KEY, shelf_id INTEGER, grams BIGINT);
      INSERT INTO shelves VALUES (1, 'top'), (2, 'low');
      INSERT INTO jars VALUES (1, 1, 250))");
  }

  larder::session enter(const larder::database& opened) const {
    larder::session entered{opened};
    if (is.is_sqlite()) entered.execute("PRAGMA foreign_keys = ON");
    return entered;
  }

  std::optional<larder::session> peer_;
};

/// Those of `setups` that are on SQLite.
inline std::vector<setup> on_sqlite(std::vector<setup> setups = every_setup()) {
  std::erase_if(setups, [](const setup& each) { return !each.is_sqlite(); });
  return setups;
}

/// Plays each story in a section of its own, in a fresh pantry of each setup.
inline void tell(const std::vector<story>& stories, const std::vector<setup>& setups,
                 const larder::options& settings = {}) {
  for (const story& each : stories) {
    SECTION(each.name) {
      for (const setup& chosen : setups) {
        INFO(chosen);
        pantry stage{chosen, settings};
        for (const step& next : each.steps) stage.play(next);
      }
    }
  }
}

}  // namespace support
