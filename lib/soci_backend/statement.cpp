#include "soci_backend/statement.hpp"

#include "core/reads.hpp"
#include "soci_backend/bytea.hpp"
#include "soci_backend/columns.hpp"
#include "soci_backend/intos.hpp"

#include <utility>

namespace larder::soci_backend {

statement::statement(std::shared_ptr<link> source)
    : link_{std::move(source)}, arguments_{link_->habits()}, rows_{*link_} {}

void statement::prepare(const std::string& text, soci::details::statement_type use) {
  rows_.start_afresh();
  runs_ = 0;
  query_ = link_->parse(text);
  arguments_.bind_to(query_.get());
  // One that runs once meets any error at once anyway.
  if (use == soci::details::st_repeatable_query && query_->known) check_with_database();
}

void statement::check_with_database() {
  core::caller from{link_->route()};
  if (query_->is_select()) {
    // A plan that is known proves it sound, so that a `rowset` that hits asks the database nothing.
    const core::view trusted = core::view_for(from);
    if (trusted.bypass.empty() &&
        core::plan_of(from, *query_->known, trusted)->analysed.bypass.empty()) {
      return;
    }
  }
  from.with_connection([&](sql::connection& on) { on.prepare(query_->known->sql); });
}

void statement::run() {
  if (!query_) throw usage_error{"the statement has not been prepared"};
  if (query_->is_blank && !link_->habits().has_server) {
    throw usage_error{"the text holds no statement"};
  }
  runs_ = arguments_.runs();
  if (runs_ > 1 && has_single_into_ && link_->habits().has_server) {
    throw usage_error{"a vector in use cannot go with a single variable in into"};
  }
  affected_ = 0;
  // Like the native backends, this leaves the earlier runs in place if a later one fails.
  for (std::size_t i = 0; i < runs_; ++i) {
    rows_.clear();
    request_.clear();
    request_.put_word(query_->digest);
    arguments_.put(request_, i);
    if (link_->habits().spells_out_bytes) {
      decode_bytea_arguments(*link_, *query_, request_, sizeof query_->digest);
    }
    rows_.run(*query_, request_.view(), request_.view().substr(sizeof query_->digest));
    affected_ += affected_by_last_run();
  }
}

long long statement::affected_by_last_run() const {
  if (rows_.changed() != 0 || !link_->habits().has_server) return rows_.changed();
  if (query_->is_select()) return static_cast<long long>(rows_.rows_at_hand());
  if (query_->is_blank) return -1;
  return query_->known && query_->known->sql.action != sql::verb::change ? -1 : 0;
}

statement::exec_fetch_result statement::execute(int number) {
  if (!std::exchange(ran_to_describe_, false)) run();
  if (link_->habits().has_server && (runs_ > 1 || rows_.rows_at_hand() == 0)) return ef_no_data;
  // With vectors in `use`, the number is theirs, and `into` has room for one row.
  return fetch(runs_ > 1 ? std::min(number, 1) : number);
}

statement::exec_fetch_result statement::fetch(int number) {
  if (runs_ == 0) run();  // SQLite's backend needs no `execute` first.
  const auto wanted = static_cast<std::size_t>(number);
  rows_.next_batch(wanted);
  return rows_.batch_size() == wanted ? ef_success : ef_no_data;
}

std::string statement::get_parameter_name(int index) const {
  const auto place = static_cast<std::size_t>(index);
  if (!query_ || place >= query_->parameters.size() || query_->parameters[place].empty()) return {};
  return query_->parameters[place].substr(1);
}

std::string statement::rewrite_for_procedure_call(const std::string& text) {
  return std::string{link_->habits().call_prefix} + text;
}

// SOCI asks only from inside `execute`, which then takes the rows of this run.
int statement::prepare_for_describe() {
  run();
  types_ = types_for_row(rows_, link_->habits());
  ran_to_describe_ = true;
  return static_cast<int>(types_.size());
}

void statement::describe_column(int number, column_type& type, std::string& name) {
  const auto index = static_cast<std::size_t>(number - 1);
  type = types_.at(index);
  name = rows_.column(index).name;
}

soci::details::standard_into_type_backend* statement::make_into_type_backend() {
  has_single_into_ = true;
  return make_into(rows_, link_->habits()).release();
}

soci::details::vector_into_type_backend* statement::make_vector_into_type_backend() {
  return make_vector_into(rows_, link_->habits()).release();
}

soci::details::standard_use_type_backend* statement::make_use_type_backend() {
  return arguments_.make_use().release();
}

soci::details::vector_use_type_backend* statement::make_vector_use_type_backend() {
  return arguments_.make_vector_use().release();
}

}  // namespace larder::soci_backend
