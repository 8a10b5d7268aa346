#include "core/settings.hpp"

#include <larder/errors.hpp>

#include "base/text.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace larder::core {
namespace {

using namespace std::chrono_literals;

constexpr std::size_t longest_prefix = 40;
constexpr std::size_t largest_entry = std::size_t{1} << 30U;

void require(bool holds, std::string_view option, std::string_view rule) {
  if (!holds) throw usage_error{fmt::format("options.{} {}", option, rule)};
}

void require_wait(std::chrono::milliseconds wait, std::chrono::milliseconds least,
                  std::string_view option) {
  require(wait >= least && wait <= 24h, option,
          fmt::format("must be between {} ms and a day", least.count()));
}

}  // namespace

options checked(options settings) {
  const auto printable = [](char letter) { return letter > ' ' && letter <= '~'; };
  require(!settings.prefix.empty() && settings.prefix.size() <= longest_prefix &&
              std::ranges::all_of(settings.prefix, printable),
          "prefix", "must be 1 to 40 printable ASCII characters, with no spaces");
  require(settings.ttl >= 0ms, "ttl", "must not be negative");
  require(settings.max_staleness >= 0ms, "max_staleness", "must not be negative");
  require(settings.pool_size > 0, "pool_size", "must be at least 1");
  require(settings.max_entry_bytes <= largest_entry, "max_entry_bytes", "must be at most 1 GiB");
  require(settings.shadow_fraction >= 0 && settings.shadow_fraction <= 1, "shadow_fraction",
          "must be between 0 and 1");
  require_wait(settings.busy_timeout, 0ms, "busy_timeout");
  require_wait(settings.cache_timeout, 1ms, "cache_timeout");
  require_wait(settings.fill_timeout, 0ms, "fill_timeout");
  for (const std::string& scope : settings.scopes) {
    const std::size_t dot = scope.rfind('.');
    require(dot != std::string::npos && dot > 0 && dot + 1 < scope.size(), "scopes",
            fmt::format("has '{}', which is not written table.column", base::excerpt(scope)));
  }
  for (const auto& [name, table] : settings.tables) {
    require(table.ttl.value_or(0ms) >= 0ms && table.max_staleness.value_or(0ms) >= 0ms, "tables",
            fmt::format("gives {} a negative time", name));
  }
  return settings;
}

entry_settings::entry_settings(std::string_view steps) : bytes{steps} {
  for (detail::reader in{steps}; !in.done();) {
    const auto step = in.word<detail::op>();
    const value operand = in.next();
    if (step == detail::op::in_namespace) {
      namespaces.push_back(cache::counter::named(operand.bytes()));
    } else if (step == detail::op::group) {
      group = operand.bytes();
    } else if (operand.integer() >= 0) {
      ttl = lifetime{operand.integer()};
    } else {
      throw usage_error{"a ttl must not be negative; zero means uncached, and there is forever"};
    }
  }
}

table_limits::table_limits(const options& settings, const sql::dialect& rules,
                           const sql::plan& analysed)
    : ttl{analysed.reads.empty() ? settings.ttl : forever},
      max_staleness{analysed.reads.empty() ? settings.max_staleness : forever} {
  for (const auto& table : analysed.reads) {
    const auto own = std::ranges::find_if(settings.tables, [&](const auto& each) {
      const std::string name = rules.fold(each.first);
      return name == rules.fold(table->name) || name == rules.fold(table->bare_name());
    });
    static const table_options none;
    const table_options& given = own != settings.tables.end() ? own->second : none;
    ttl = std::min(ttl, given.ttl.value_or(settings.ttl));
    max_staleness = std::min(max_staleness, given.max_staleness.value_or(settings.max_staleness));
    is_uncached = is_uncached || given.ttl.value_or(forever) == 0ms;
  }
}

table_limits::table_limits(const options& settings)
    : ttl{settings.ttl}, max_staleness{settings.max_staleness} {
  for (const auto& [name, table] : settings.tables) {
    max_staleness = std::min(max_staleness, table.max_staleness.value_or(max_staleness));
  }
}

}  // namespace larder::core
