#include "core/inspect.hpp"

#include "core/reads.hpp"

namespace larder::core {
namespace {

std::string shown(const cache::counter& source) {
  std::string name{source.label()};
  return name.ends_with(':') ? name + "<value>" : name;
}

void explain_write(const sql::plan& analysed, explanation& told) {
  told.writes = true;
  for (const auto& table : analysed.written) {
    for (const cache::counter& each : single_row_bumps(*table)) told.bumps.push_back(shown(each));
    told.bumps.push_back(shown(cache::counter::object(table->name)) + " (for a mass write)");
  }
  if (analysed.may_write_more) told.bumps.emplace_back("the same of whatever its triggers write");
}

}  // namespace

explanation explain(caller& from, const bound_sql& sql) {
  context& database = from.database();
  bound_sql counted = sql;
  const auto single = database.known.single(sql.text);
  if (single && sql.argument_count == 0) counted.argument_count = single->sql.argument_count;
  const auto known = one_statement(database, counted);

  explanation told;
  const sql::verb action = known->sql.action;
  if (action != sql::verb::query && action != sql::verb::change) {
    // Some take effect as soon as they are prepared, so the engine is not asked.
    told.writes = action != sql::verb::transaction;
    told.reason = "it is not a select";
    if (told.writes) told.bumps = {"everything (if it changes the database)"};
    return told;
  }

  const known_plan plan{
      from.with_connection([&](sql::connection& on) { return on.analyse(known->sql); }),
      database.settings, database.engine->rules(), *known->counts};
  if (plan.analysed.writes) {
    explain_write(plan.analysed, told);
    return told;
  }
  told.reason = bypass_reason(plan, entry_settings{{}}, sql.arguments);
  if (told.reason.empty()) told.reason = view_for(from).bypass;
  told.cached = told.reason.empty();
  if (!told.cached) return told;

  if (counted.argument_count == sql.argument_count) {
    std::vector<cache::dependency> exact;
    plan.place.dependencies(sql.arguments, exact);
    for (const cache::dependency& each : exact) told.depends_on.push_back(shown(each.source));
  } else {
    for (const cache::counter& each : plan.place.best_case())
      told.depends_on.push_back(shown(each));
  }
  told.lives_in = told.depends_on.front();
  return told;
}

cache_status status(caller& from) {
  context& database = from.database();
  cache_status now{std::string{database.engine->name()}};
  if (database.cache.shared) now.servers = database.cache.shared->status();
  now.consistency = database.consistency->describe();

  std::vector<cache::dependency> counters;
  for (const sql::listed_table& each :
       from.with_connection([](sql::connection& on) { return on.tables(); })) {
    counters.push_back({cache::counter::object(each.name)});
    counters.push_back({cache::counter::objects(each.name)});
    now.tables.push_back({.name = each.name, .uncached = each.bypass});
  }
  const view trusted = database.consistency->current();
  if (!trusted.keys || !database.cache.shared->read(*trusted.keys, counters)) return now;
  const auto generation = [&](std::size_t i) {
    return counters[i].generation != 0 ? counters[i].generation : std::optional<std::uint64_t>{};
  };
  for (std::size_t i = 0; i < now.tables.size(); ++i) {
    now.tables[i].object = generation(2 * i);
    now.tables[i].objects = generation(2 * i + 1);
  }
  return now;
}

}  // namespace larder::core
