#include "sql/postgresql/setting_watch.hpp"

#include "sql/dialect.hpp"

#include <utility>
#include <vector>

namespace larder::sql::postgresql {
namespace {

// The last column is NULL for a custom setting that no loaded library has claimed. SOCI sets
// extra_float_digits to a value that prints as the default does.
constexpr std::string_view settings_sql = R"(
SELECT name AS larder_setting, current_setting(name, true), is_set
FROM (SELECT lower(name) AS name, source = 'session' AND setting IS DISTINCT FROM reset_val AS is_set
      FROM pg_catalog.pg_settings WHERE name !~ '^transaction_|^extra_float_digits$') AS known
FULL JOIN unnest($1::text[]) WITH ORDINALITY AS watched(name, place) USING (name)
WHERE is_set OR place IS NOT NULL ORDER BY name COLLATE "C")";

}  // namespace

void setting_watch::watch(const names& settings) {
  for (const std::string& name : settings) {
    if (watched_.contains(name)) continue;
    if (local_.contains(name)) {
      has_lost_track_ = true;
    } else {
      read_first_value(name);
    }
  }
}

void setting_watch::read_first_value(const std::string& name) {
  // A select would take a transaction's snapshot too early. SHOW fails if there is no value yet.
  const bool guarded = !line_.is_idle();
  pipeline commands{line_};
  if (guarded) commands.once("SAVEPOINT larder_setting");
  const std::size_t answer =
      guarded ? commands.once("SHOW " + quote(name))
              : commands.kept("SELECT current_setting($1, true) AS larder_setting", {name});
  const result* failure = commands.try_run();
  if (failure != nullptr && !base::is_one_of(failure->sqlstate(), {"42704", "42501"})) {
    failure->raise();
  }
  if (guarded && failure != nullptr) postgresql::ask(line_, "ROLLBACK TO larder_setting");
  if (guarded) postgresql::ask(line_, "RELEASE larder_setting");
  if (failure != nullptr && failure->sqlstate() == "42501") return;  // Only a superuser's.
  watched_[name].text = failure == nullptr ? commands[answer].text() : "";
}

std::size_t setting_watch::ask(pipeline& commands) const {
  std::vector<std::string_view> all;
  all.reserve(watched_.size());
  for (const auto& [name, first] : watched_) all.emplace_back(name);
  return commands.kept(settings_sql, {array_of(all)});
}

void setting_watch::put_changes(const result& answer, detail::buffer& out) {
  const bool is_opening = !std::exchange(knows_opening_, true);
  for (int row = 0; row < answer.rows(); ++row) {
    const std::string_view name = answer.text(row);
    const std::string_view now = answer.text(row, 1);
    const auto first = watched_.find(name);
    if (first == watched_.end() && (is_opening || name.find('.') != std::string_view::npos)) {
      // Later, it is a library's: set by its code, or at the opening before it was loaded.
      has_lost_track_ = has_lost_track_ || !is_opening;
      watched_.emplace(name, first_value{std::string{now}, is_opening});
      continue;
    }
    if (first != watched_.end() && now == first->second.text) continue;
    // Loading a library or the server's configuration also changes values, but sets none. If the
    // opening's value was reset, no RESET can bring it back, so it must not hold the connection.
    if (answer.text(row, 2) == "f") {
      has_lost_track_ =
          has_lost_track_ || (first != watched_.end() && first->second.is_from_opening);
      continue;
    }
    out.put_text(name);
    out.put_text(now);
  }
}

}  // namespace larder::sql::postgresql
