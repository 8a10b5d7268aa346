#include "core/statements.hpp"

namespace larder::core {
namespace {

constexpr std::size_t budget = std::size_t{8} << 20U;
constexpr std::uint32_t statement_space = 1;
constexpr std::uint32_t plan_space = 2;

}  // namespace

known_plan::known_plan(sql::plan found, const options& settings, const sql::dialect& rules,
                       tally& tallied)
    : analysed{std::move(found)},
      place{analysed},
      limits{settings, rules, analysed},
      counts{&tallied} {}

statements::statements(const options& settings, const sql::dialect& rules, tallies& counted)
    : settings_{settings}, rules_{rules}, counted_{counted}, known_{budget} {}

std::shared_ptr<const known_statement> statements::single(std::string_view text) {
  const cache::local_key key{statement_space, text};
  if (auto known = known_.get<known_statement>(key)) return known;
  const script parts = sql::split(text, rules_);
  if (parts.statements.size() != 1) return nullptr;

  sql::statement parsed{parts.statements.front(), rules_};
  tally& counts = counted_.for_statement(parsed.outline);
  const std::size_t bytes = sizeof(known_statement) + parsed.text.size() + parsed.outline.size() +
                            parsed.placeholders.capacity() * sizeof(sql::placeholder) + 64;
  auto fresh = std::make_shared<const known_statement>(known_statement{std::move(parsed), &counts});
  known_.put(key, {fresh, bytes});
  return fresh;
}

std::shared_ptr<const known_plan> statements::plan_for(const known_statement& known,
                                                       std::uint64_t schema, std::uint64_t state,
                                                       detail::function_ref<sql::plan()> analyse) {
  detail::buffer bytes;
  bytes.put_word(schema);
  bytes.put_word(state);
  bytes.append(known.sql.text);
  const cache::local_key key{plan_space, bytes.view()};
  if (auto plan = known_.get<known_plan>(key)) return plan;

  sql::plan analysed = analyse();
  std::vector<std::string> tables;
  std::size_t size = sizeof(known_plan) + 256 + analysed.restrictions.size() * 128;
  for (const auto& table : analysed.reads) {
    tables.push_back(table->name);
    size += 64;
  }
  tally& counts = counted_.for_statement(known.sql.outline, tables);
  auto fresh = std::make_shared<const known_plan>(std::move(analysed), settings_, rules_, counts);
  known_.put(key, {fresh, size});
  return fresh;
}

}  // namespace larder::core
