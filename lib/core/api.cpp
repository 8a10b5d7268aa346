// The public calls of `database`, `session` and `query`, handed on to the paths that do the work.

#include <larder/database.hpp>
#include <larder/query.hpp>

#include "core/inspect.hpp"
#include "core/invalidate.hpp"
#include "core/quick_hit.hpp"
#include "core/reads.hpp"
#include "core/remember.hpp"
#include "core/writes.hpp"

namespace larder {
namespace detail {
namespace {

core::sql_read parse_request(const shape& form, std::string_view request) {
  reader in{request};
  core::bound_sql sql{in.next().bytes()};
  sql.argument_count = in.count();
  sql.arguments = in.take_values(sql.argument_count);
  return {form, {form.id(), request}, sql, in.rest()};
}

const shape& dynamic_rows() {
  return shape_of<decode_all<row>>();
}

rows<row> as_rows(object found) {
  return rows<row>{std::static_pointer_cast<const row_list<row>>(std::move(found))};
}

}  // namespace

object run_query(route to, const shape& form, std::string_view request) {
  object found;
  const core::glance first = core::quick_hit(to, {form.id(), request}, found);
  if (first == core::glance::hit) return found;
  core::caller from{to};
  core::sql_read parsed = parse_request(form, request);
  parsed.shadow = first == core::glance::shadow;
  return core::read(from, parsed).value;
}

std::int64_t run_execute(route to, std::string_view request) {
  core::caller from{to};
  sql::outcome result;
  core::run_script(from, parse_request(dynamic_rows(), request).sql, result);
  return result.changed;
}

answer run_any(route to, std::string_view request) {
  const shape& form = dynamic_rows();
  object found;
  const core::glance first = core::quick_hit(to, {form.id(), request}, found);
  if (first == core::glance::hit) return {as_rows(std::move(found)), origin::hit};
  core::caller from{to};
  core::sql_read parsed = parse_request(form, request);
  parsed.shadow = first == core::glance::shadow;
  if (!to.context->known.single(parsed.sql.text)) {
    sql::outcome last;
    core::run_script(from, parsed.sql, last);
    return {as_rows(form.decode(last.rows).value), origin::write, {}, last.changed};
  }
  core::read_result result = core::read(from, parsed);
  return {as_rows(std::move(result.value)), result.source, std::move(result.reason),
          result.changed};
}

explanation run_explain(route to, std::string_view request) {
  core::caller from{to};
  return core::explain(from, parse_request(dynamic_rows(), request).sql);
}

}  // namespace detail

database::database(std::string_view url, options settings)
    : context_{core::context::open(url, std::move(settings))} {
  send_to({context_.get()});
}

void database::run_transaction(detail::function_ref<void()> body) const {
  core::caller from{to()};
  core::transact(from, body);
}

detail::object database::run_remember(const detail::shape& form, std::string_view layout,
                                      std::string_view request,
                                      detail::function_ref<void(detail::buffer&)> compute) const {
  detail::object found;
  if (core::quick_hit(to(), {form.id(), request}, found) == core::glance::hit) return found;
  core::caller from{to()};
  return core::remember(from, form, layout, request, compute);
}

void database::invalidate_namespace(std::string_view name) const {
  core::caller from{to()};
  core::invalidate_namespace(from, name);
}

void database::invalidate_table(std::string_view table) const {
  core::caller from{to()};
  core::invalidate_table(from, table);
}

void database::invalidate_all() const {
  core::caller from{to()};
  core::invalidate_table(from, {});
}

void database::set_caching(bool on) const {
  const core::caller from{to()};
  context_->caching = on;
}

statistics database::stats() const {
  const core::caller from{to()};
  const core::tiers& cache = context_->cache;
  statistics now = cache.counted.snapshot();
  now.cache_errors = cache.events.cache_errors();
  now.round_trips = cache.events.round_trips();
  const auto used = cache.local.used();
  now.local_entries = used.entries;
  now.local_bytes = used.bytes;
  now.evictions = used.evictions;
  return now;
}

cache_status database::status() const {
  core::caller from{to()};
  return core::status(from);
}

script database::split(std::string_view sql) const {
  return sql::split(sql, context_->engine->rules());
}

session::session(const database& db) {
  const auto& owner = db.context();
  const core::caller from{{owner.get()}};
  auto talk = core::conversation::for_session(owner->connections);
  conversation_ = {talk.release(), [owner](core::conversation* closing) {
                     const base::call_guard guard;
                     if (!owner->abandoned) delete closing;
                   }};
  send_to({owner.get(), conversation_.get()});
}

bool session::in_transaction() const {
  return conversation_->in_transaction();
}

}  // namespace larder
