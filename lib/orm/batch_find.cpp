#include "orm/batch_find.hpp"

#include "core/quick_hit.hpp"
#include "core/reads.hpp"

#include <fmt/format.h>

#include <bit>
#include <unordered_map>

namespace larder::orm {
namespace {

constexpr std::size_t most_values = 30'000;  // under every engine's limit on parameters

/// Few sizes of batch, so that their statements stay prepared. The rest is padded with NULLs.
std::size_t padded(std::size_t count) {
  const std::size_t step = std::max<std::size_t>(std::bit_floor(count) / 16, 1);
  return (count + step - 1) / step * step;
}

/// Joins a numbered list of keys to the table, so that the database does the matching, under its
/// own collations. The list's first row gives its columns the types of the key's.
std::string batch_sql(const table& source, std::size_t count) {
  const schema& names = source.names;
  const auto key_name = [](std::size_t field) { return fmt::format("k{}", field); };
  std::string sql = fmt::format(
      "WITH larder_keys(n, {}) AS (VALUES (-1, {})", join(names.keys, ", ", key_name),
      join(names.keys, ", ", [&](std::size_t field) {
        return fmt::format("(SELECT {} FROM {} WHERE 0 = 1)", names.qualified(field), names.table);
      }));
  const std::string holes = join(names.keys, ", ", [](std::size_t) { return "?"; });
  for (std::size_t n = 0; n < count; ++n)
    fmt::format_to(std::back_inserter(sql), ", ({}, {})", n, holes);
  return sql + fmt::format(") SELECT larder_keys.n, {} FROM larder_keys CROSS JOIN {} WHERE {}",
                           source.all_columns, names.table,
                           join(names.keys, " AND ", [&](std::size_t field) {
                             return fmt::format("{} = larder_keys.{}", names.qualified(field),
                                                key_name(field));
                           }));
}

/// Deals the batch's rows out by their numbers, which are then dropped.
void deal_out(const detail::row_set& batch, std::span<detail::row_set*> each) {
  const std::size_t width = batch.column_count - 1;
  detail::reader in{batch.bytes.view()};
  in.take_values(2);
  const std::string_view heading = in.take_values(2 * width);
  for (detail::row_set* rows : each) {
    rows->column_count = width;
    rows->bytes.append(heading);
  }
  for (std::size_t i = 0; i < batch.row_count; ++i) {
    detail::row_set& rows = *each[static_cast<std::size_t>(in.next().integer())];
    rows.bytes.append(in.take_values(width));
    ++rows.row_count;
  }
}

void read_slice(core::caller& from, const table& source, std::span<const core::batch_item> items) {
  core::statements& known = from.database().known;
  const auto query = [&](sql::connection& on, std::span<const std::string_view> keys,
                         std::span<detail::row_set*> rows) {
    const std::size_t count = padded(keys.size());
    detail::buffer arguments;
    for (const std::string_view key : keys) arguments.append(key);
    for (std::size_t i = (count - keys.size()) * source.names.keys.size(); i > 0; --i) {
      arguments.put({});
    }
    sql::outcome result;
    on.run({sql::statement{batch_sql(source, count), source.names.rules}, arguments.view()},
           result);
    deal_out(result.rows, rows);
    return result.unstable;
  };
  core::read_many(from, source.by_key, source.by_key.id(), *known.single(source.find_sql), items,
                  query);
}

}  // namespace

std::vector<detail::object> find_many(const table& source, std::string_view keys) {
  const std::size_t width = source.names.keys.size();
  std::vector<std::string_view> asked;
  for (detail::reader in{keys}; !in.done();) asked.push_back(in.take_values(width));

  std::vector<detail::object> found(asked.size());
  std::vector<core::batch_item> open;
  std::unordered_map<std::string_view, std::size_t> first_asked;
  std::vector<std::pair<std::size_t, std::size_t>> repeats;
  for (std::size_t i = 0; i < asked.size(); ++i) {
    const auto glance = core::quick_hit(source.route(), {source.by_key.id(), asked[i]}, found[i]);
    if (glance == core::glance::hit) continue;
    const auto [first, is_new] = first_asked.try_emplace(asked[i], i);
    if (is_new) {
      open.push_back({asked[i], glance == core::glance::shadow, &found[i]});
    } else {
      repeats.emplace_back(i, first->second);
    }
  }
  if (open.empty()) return found;

  core::caller from{source.route()};
  source.check(from);
  const std::size_t slice = most_values / width;
  for (std::size_t start = 0; start < open.size(); start += slice) {
    read_slice(from, source, std::span{open}.subspan(start, std::min(slice, open.size() - start)));
  }
  for (const auto& [place, first] : repeats) found[place] = found[first];
  return found;
}

}  // namespace larder::orm
