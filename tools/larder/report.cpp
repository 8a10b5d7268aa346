#include "report.hpp"

#include "display.hpp"
#include "output.hpp"

#include <nlohmann/json.hpp>

#include <algorithm>

namespace tool {
namespace {

using named_counts = decltype(larder::statistics::statements)::value_type;

std::uint64_t reads_in(const larder::counts& of) {
  return of.hits + of.misses + of.bypasses;
}

double hit_ratio(const larder::counts& of) {
  return of.hits == 0 ? 0 : static_cast<double>(of.hits) / static_cast<double>(reads_in(of));
}

std::string shown_ratio(const larder::counts& of) {
  return reads_in(of) == 0 ? "-" : fmt::format("{:.1f}%", 100 * hit_ratio(of));
}

std::vector<const named_counts*> ranked(const larder::statistics& all) {
  std::vector<const named_counts*> order;
  for (const named_counts& each : all.statements) order.push_back(&each);
  std::ranges::stable_sort(order, std::greater{}, [](const named_counts* each) {
    return std::pair{each->second.time_saved + each->second.query_time, each->second.writes};
  });
  return order;
}

void add_counts(nlohmann::ordered_json& to, const larder::counts& of) {
  to["hits"] = of.hits;
  to["misses"] = of.misses;
  to["bypasses"] = of.bypasses;
  to["writes"] = of.writes;
  to["hit_ratio"] = hit_ratio(of);
  to["query_seconds"] = std::chrono::duration<double>{of.query_time}.count();
  to["saved_seconds"] = std::chrono::duration<double>{of.time_saved}.count();
  to["bypass_reasons"] = of.bypass_reasons;
}

}  // namespace

void print_report(const larder::statistics& all, std::size_t top) {
  print_field("hit ratio",
              fmt::format("{} of {}", shown_ratio(all), counted(reads_in(all), "read")));
  print_field("writes", std::to_string(all.writes));
  print_field("query time", readable(all.query_time));
  print_field("time saved", readable(all.time_saved));
  for (const auto& [reason, count] : all.bypass_reasons) {
    print_field("bypassed", fmt::format("{}: {}", counted(count, "read"), reason));
  }

  const auto order = ranked(all);
  const auto number = [](std::uint64_t count) { return table_cell{std::to_string(count), true}; };
  std::vector<std::vector<table_cell>> rows;
  for (std::size_t i = 0; i < std::min(top, order.size()); ++i) {
    const auto& [sql, each] = *order[i];
    rows.push_back({number(each.hits),
                    number(each.misses),
                    number(each.bypasses),
                    number(each.writes),
                    {shown_ratio(each), true},
                    {reads_in(each) == 0 ? "-" : readable(each.time_saved), true},
                    {sql}});
  }
  if (rows.empty()) return;
  write("\n");
  print_table({"hits", "misses", "bypasses", "writes", "hit ratio", "saved", "statement"}, rows);
  if (order.size() > top) print_line("and {}", counted(order.size() - top, "more statement"));
}

void add_report(nlohmann::ordered_json& to, const larder::statistics& all) {
  add_counts(to, all);
  auto& statements = to["statements"] = nlohmann::ordered_json::array();
  for (const named_counts* each : ranked(all)) {
    auto& item = statements.emplace_back();
    item["sql"] = each->first;
    add_counts(item, each->second);
  }
}

}  // namespace tool
