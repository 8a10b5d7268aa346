#include "orm/clauses.hpp"

#include <larder/errors.hpp>

#include <fmt/core.h>

namespace larder::orm {
namespace {

using detail::op;

std::size_t next_field(detail::reader& in) {
  return static_cast<std::size_t>(in.next().integer());
}

std::int64_t next_count(detail::reader& in, std::string_view what) {
  const std::int64_t count = in.next().integer();
  if (count < 0)
    throw usage_error{fmt::format("the {} is {}; it must not be negative", what, count)};
  return count;
}

std::string_view sign_of(op comparison) {
  constexpr std::array signs{" = ", " <> ", " < ", " <= ", " > ", " >= ", " LIKE "};
  return signs.at(static_cast<std::size_t>(comparison) - static_cast<std::size_t>(op::equal));
}

}  // namespace

void sql_text::bind(const value& argument) {
  text += '?';
  arguments.put(argument);
  ++argument_count;
}

sql_text& sql_text::operator+=(std::string_view more) {
  text += more;
  return *this;
}

sql_text& sql_text::operator+=(const sql_text& more) {
  arguments.append(more.arguments.view());
  argument_count += more.argument_count;
  return *this += more.text;
}

clauses::clauses(const schema& table, std::string_view steps) : table_{table} {
  for (detail::reader in{steps}; !in.done();) read_step(in.word<op>(), in);
}

void clauses::read_step(op step, detail::reader& in) {
  switch (step) {
    case op::ttl:
    case op::in_namespace:
    case op::group:
      settings_.put_word(step);
      return settings_.put(in.next());
    case op::in:
      return test_membership(in);
    case op::both:
    case op::either:
      return combine(step);
    case op::negation:
      conditions_.back().sql.text = fmt::format("NOT ({})", conditions_.back().sql.text);
      return conditions_.back().joined_by.reset();
    case op::ascending:
    case op::descending:
      order_ += order_.empty() ? " ORDER BY " : ", ";
      order_ += table_.qualified(next_field(in)) + (step == op::descending ? " DESC" : "");
      return;
    case op::limit:
      limit_ = next_count(in, "limit");
      return;
    case op::offset:
      offset_ = next_count(in, "offset");
      return;
    case op::assign:
      assignments_ += assignments_.text.empty() ? "" : ", ";
      assignments_ += table_.columns[next_field(in)] + " = ";
      return assignments_.bind(in.next());
    default:
      return compare(step, in);
  }
}

void clauses::compare(op step, detail::reader& in) {
  sql_text& test = conditions_.emplace_back().sql;
  test += table_.qualified(next_field(in));
  const value operand = in.next();
  if (operand.is_null() && (step == op::equal || step == op::not_equal)) {
    test += step == op::equal ? " IS NULL" : " IS NOT NULL";
    return;
  }
  test += sign_of(step);
  test.bind(operand);
  if (step == op::like) test += R"( ESCAPE '\')";
}

void clauses::test_membership(detail::reader& in) {
  sql_text& test = conditions_.emplace_back().sql;
  const std::string column = table_.qualified(next_field(in));
  const std::size_t count = in.count();
  test += count == 0 ? "0 = 1" : column + " IN (";
  for (std::size_t i = 0; i < count; ++i) {
    test.bind(in.next());
    test += i + 1 < count ? ", " : ")";
  }
}

// Brackets only where they are needed, so that a long chain stays flat.
void clauses::combine(op step) {
  for (auto* side : {&conditions_.end()[-2], &conditions_.back()}) {
    if (step == op::both && side->joined_by == op::either) {
      side->sql.text = fmt::format("({})", side->sql.text);
    }
  }
  expression& left = conditions_.end()[-2];
  left.sql += step == op::both ? " AND " : " OR ";
  left.sql += conditions_.back().sql;
  left.joined_by = step;
  conditions_.pop_back();
}

sql_text clauses::with_where(std::string start) const {
  sql_text whole{std::move(start)};
  whole += assignments_;
  if (!conditions_.empty()) (whole += " WHERE ") += conditions_.front().sql;
  return whole;
}

sql_text clauses::select(std::string_view list) const {
  sql_text whole = with_where(fmt::format("SELECT {} FROM {}", list, table_.table));
  whole += order_;
  if (limit_) (whole += " LIMIT ").bind(value::of_integer(*limit_));
  if (offset_ && !limit_) (whole += " ") += table_.rules.no_limit;
  if (offset_) (whole += " OFFSET ").bind(value::of_integer(*offset_));
  return whole;
}

sql_text clauses::count() const {
  if (!limit_ && !offset_) return with_where("SELECT count(*) FROM " + table_.table);
  sql_text whole{"SELECT count(*) FROM ("};
  return (whole += select("1")) += ") AS counted";
}

sql_text clauses::update() const {
  return with_where(fmt::format("UPDATE {} SET ", table_.table));
}

sql_text clauses::remove() const {
  return with_where("DELETE FROM " + table_.table);
}

}  // namespace larder::orm
