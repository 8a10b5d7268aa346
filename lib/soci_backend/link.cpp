#include "soci_backend/link.hpp"

#include "core/caller.hpp"
#include "core/recording.hpp"
#include "core/writes.hpp"
#include "soci_backend/flat_rows.hpp"

#include <tuple>

namespace larder::soci_backend {

link::link(std::shared_ptr<core::context> database)
    : database_{std::move(database)},
      habits_{database_->engine->rules().postgresql_tokens ? postgresql_flavour : sqlite_flavour} {
  const core::caller from{{database_.get()}};
  talk_ = core::conversation::for_session(database_->connections);
}

void link::close() noexcept {
  if (!database_) return;
  const base::call_guard guard;
  if (database_->abandoned) {
    for (auto& each : cursors_) std::ignore = each.release();
    std::ignore = talk_.release();
  }
  cursors_.clear();
  talk_.reset();
  parsed_.clear();
  database_.reset();
  needs_care_ = true;
}

void link::take_care() {
  if (!database_) {
    throw usage_error{"the session was closed or reconnected since this was made; make it again"};
  }
  if (is_lent_) throw usage_error{"inside with_native, use the session that it passes in"};
  // A handle that was kept past `with_native` may have begun a transaction.
  const core::caller from{{database_.get(), talk_.get()}};
  talk_->settle();
}

bool link::is_connected() {
  core::caller from{route()};
  return talk_->is_connected() &&
         from.with_connection([](const sql::connection& on) { return on.usable(); });
}

std::shared_ptr<const parsed_query> link::parse(std::string_view source) {
  return parsed_.get(source, [&] {
    const core::caller from{route()};
    return std::make_shared<const parsed_query>(*database_, habits_, source);
  });
}

detail::row_set link::run(std::string_view text, std::string_view arguments) {
  const auto query = parse(text);
  core::caller from{route()};
  sql::outcome result;
  core::run_uncached(from, *query->known, {query->known->sql, arguments},
                     "it asks about the connection, a sequence or a large object", result);
  return std::move(result.rows);
}

void link::lend(detail::function_ref<void(soci::session&)> use) {
  core::caller from{route()};
  needs_care_ = is_lent_ = true;
  const base::scope_exit take_back{[&] { is_lent_ = false; }};
  core::recording::spoil("it used the native session");
  from.with_connection([&](sql::connection& on) { use(on.native()); });
}

sql::cursor* link::hold(std::unique_ptr<sql::cursor> rest) {
  return rest ? cursors_.emplace_back(std::move(rest)).get() : nullptr;
}

void link::finish(const sql::cursor* rest) noexcept {
  const base::call_guard guard;
  if (!database_ || database_->abandoned) return;
  std::erase_if(cursors_, [&](const auto& each) { return each.get() == rest; });
  if (!is_lent_) talk_->settle();
}

value first_cell(const detail::row_set& rows) {
  return detail::reader{flat_rows{rows}.cells}.next();
}

}  // namespace larder::soci_backend
