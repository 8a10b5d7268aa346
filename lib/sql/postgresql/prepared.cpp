#include "sql/postgresql/prepared.hpp"

#include "sql/postgresql/types.hpp"
#include "sql/postgresql/values.hpp"

#include <algorithm>

namespace larder::sql::postgresql {
namespace {

constexpr std::size_t most_forms = 16;

/// Many releases of libpq take a description of more parameters for a broken connection. The
/// server's view has the same types, but is slower to ask.
constexpr std::size_t most_described = 7498;
constexpr const char* listed_types_sql =
    "SELECT unnest(parameter_types)::oid AS larder_type FROM pg_catalog.pg_prepared_statements "
    "WHERE name = $1";

/// The parameter that a failure says has no type, counted from zero.
std::optional<std::size_t> untyped_parameter(const result& failure) {
  if (failure.sqlstate() != "42P18") return {};
  std::string_view message = field_of(failure.native(), PG_DIAG_MESSAGE_PRIMARY);
  message.remove_prefix(message.find('$') + 1);
  const auto number =
      base::parse<std::size_t>(message.substr(0, message.find_first_not_of("0123456789")));
  return number > 0U ? std::optional{*number - 1} : std::nullopt;
}

/// No such function, more than one, a mismatch, or no such cast.
bool is_about_types(const result& failure) {
  return base::is_one_of(failure.sqlstate(), {"42883", "42725", "42804", "42846"});
}

}  // namespace

prepared::prepared(line& on, const statement& sql, const routines& code)
    : words{sql, code},
      line_{on},
      is_sent_as_text_{words.slots.empty() && sql.action != verb::query &&
                       sql.action != verb::change} {}

prepared::~prepared() {
  for (auto& [given, each] : forms_) {
    if (each) line_.release(std::move(each->name));
  }
}

/// The description, or the failure. One that can be got round leaves a transaction as it was.
result prepared::try_prepare(const std::string& name, std::span<const Oid> given, bool must) {
  line_.free_released();
  const bool guarded = !line_.is_idle() && !given.empty();
  pipeline commands{line_};
  if (guarded) commands.once("SAVEPOINT larder_prepare");
  const std::size_t parsed = commands.prepare(name, words.text, given);
  const std::size_t described = given.size() <= most_described
                                    ? commands.describe(name)
                                    : commands.once(listed_types_sql, {name});
  if (guarded) commands.once("RELEASE larder_prepare");
  const result* failure = commands.try_run();
  if (failure == nullptr) return std::move(commands[described]);

  const auto untyped = untyped_parameter(*failure);
  const bool can_be_typed = untyped && *untyped < given.size() && given[*untyped] == 0;
  if (!can_be_typed && (must || given.empty() || !is_about_types(*failure))) failure->raise();
  if (guarded) {
    ask(line_, "ROLLBACK TO larder_prepare");
    ask(line_, "RELEASE larder_prepare");
  }
  return std::move(commands[parsed]);
}

prepared::form* prepared::form_for(const std::vector<Oid>& given, bool must) {
  const auto known = forms_.find(given);
  if (known != forms_.end() && (known->second || !must)) {
    return known->second ? &*known->second : nullptr;
  }
  form made{line_.new_name(), given};
  result answer = try_prepare(made.name, made.types, must);
  while (const auto untyped = answer.failed() ? untyped_parameter(answer) : std::nullopt) {
    made.types[*untyped] = types::text;  // As in concat(?, ?), which takes any type.
    answer = try_prepare(made.name, made.types, must);
  }
  std::optional<form>& place = forms_[given];
  if (answer.failed()) return nullptr;
  for (std::size_t i = 0; i < made.types.size(); ++i) {
    const auto index = static_cast<int>(i);
    made.types[i] = made.types.size() <= most_described ? PQparamtype(answer.native(), index)
                                                        : answer.number(index);
  }
  return &place.emplace(std::move(made));
}

prepared::form* prepared::inferred() {
  if (inferred_ == nullptr) inferred_ = form_for(std::vector<Oid>(words.slots.size()), false);
  return inferred_;
}

prepared::form* prepared::choose_form(std::span<const value> values) {
  std::erase_if(forms_, [&](auto& each) {
    if (forms_.size() <= most_forms || (each.second && &*each.second == inferred_)) return false;
    if (each.second) line_.release(std::move(each.second->name));
    return true;
  });
  form* const usual = inferred();
  // Text is what the server falls back on, so `SELECT ?` would turn a number into it.
  std::vector<Oid> needed(values.size());
  std::vector<Oid> preferred(values.size());
  for (std::size_t i = 0; i < values.size(); ++i) {
    if (words.slots[i].is_null_test) continue;
    if (usual == nullptr || needs_own_type(values[i], usual->types[i])) {
      needed[i] = preferred[i] = natural_type(values[i]);
    } else if (usual->types[i] == types::text && values[i].type() < kind::text) {
      preferred[i] = natural_type(values[i]);
    }
  }
  if (form* found = preferred != needed ? form_for(preferred, false) : nullptr) return found;
  return form_for(needed, true);
}

prepared::binding prepared::bind(std::string_view arguments) {
  if (is_sent_as_text_) return {};
  const std::vector<value> given = values_of(arguments);
  std::vector<value> values;
  values.reserve(words.slots.size());
  for (const auto& [argument, is_null_test] : words.slots) {
    const value& each = given.at(argument);
    values.push_back(is_null_test && !each.is_null() ? value::of_text("") : each);
  }
  binding bound{choose_form(values)};
  bound.parameters.reserve(values.size());
  for (std::size_t i = 0; i < values.size(); ++i) {
    bound.parameters.push_back(as_parameter(values[i], bound.chosen->types[i]));
  }
  return bound;
}

std::size_t prepared::send(pipeline& commands, const binding& bound) const {
  return bound.chosen != nullptr ? commands.execute(bound.chosen->name, bound.parameters)
                                 : commands.once(words.text);
}

}  // namespace larder::sql::postgresql
