#include <larder/prometheus.hpp>

#include <larder/errors.hpp>

#include "base/text.hpp"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <chrono>
#include <map>

namespace larder {
namespace {

std::string label(std::string_view name, const std::string& text) {
  using nlohmann::json;
  // The JSON library is the one at hand that repairs UTF-8.
  const json repaired =
      json::parse(json(text).dump(-1, ' ', false, json::error_handler_t::replace));
  std::string written = fmt::format("{}=\"", name);
  for (const char letter : repaired.get_ref<const std::string&>()) {
    if (letter == '\\' || letter == '"' || letter == '\n') written += '\\';
    written += letter == '\n' ? 'n' : letter;
  }
  return written + '"';
}

/// Keys each item by its label. Items whose repaired names are equal are summed, since a series
/// may appear only once.
template <class Item>
std::map<std::string, Item> by_label(std::string_view name,
                                     const std::map<std::string, Item>& items) {
  std::map<std::string, Item> labelled;
  for (const auto& [text, item] : items) labelled[label(name, text)] += item;
  return labelled;
}

class exposition {
 public:
  explicit exposition(std::string_view prefix) : prefix_{prefix} {}

  /// Starts the metric to which `sample` adds.
  exposition& metric(std::string_view name, std::string_view help) {
    name_ = fmt::format("{}_{}", prefix_, name);
    text_ += fmt::format("# HELP {0} {1}\n# TYPE {0} {2}\n", name_, help,
                         name.ends_with("_total") ? "counter" : "gauge");
    return *this;
  }

  template <class Number>
  void sample(Number number, std::string_view first = {}, std::string_view second = {}) {
    text_ += name_;
    if (!first.empty() || !second.empty()) {
      text_ += fmt::format("{{{}{}{}}}", first, first.empty() || second.empty() ? "" : ",", second);
    }
    text_ += fmt::format(" {}\n", number);
  }

  void sample(std::chrono::nanoseconds time, std::string_view labels) {
    sample(std::chrono::duration<double>{time}.count(), labels);
  }

  std::string take() { return std::move(text_); }

 private:
  std::string_view prefix_;
  std::string name_;
  std::string text_;
};

/// `level` is empty for the totals, so that summing a metric never counts a read twice.
void add_counts(exposition& out, std::string_view level,
                const std::map<std::string, counts>& labelled) {
  const auto start = [&](std::string_view name, std::string_view help) {
    out.metric(fmt::format("{}{}_total", level, name), help);
  };
  const auto add = [&](std::string_view name, std::string_view help, auto field) {
    start(name, help);
    for (const auto& [labels, each] : labelled) out.sample(each.*field, labels);
  };

  start("hits", "Reads served from the cache.");
  for (const auto& [labels, each] : labelled) {
    out.sample(each.local_hits, labels, R"(tier="local")");
    out.sample(each.shared_hits, labels, R"(tier="shared")");
  }
  add("misses", "Reads that could be cached and were not there.", &counts::misses);
  start("bypasses", "Reads that could not be cached.");
  for (const auto& [labels, each] : labelled) {
    for (const auto& [reason, count] : by_label("reason", each.bypass_reasons)) {
      out.sample(count, labels, reason);
    }
  }
  add("writes", "Statements that are not reads; for a table, commits.", &counts::writes);
  add("queries", "Reads that ran on the database.", &counts::queries);
  add("query_seconds", "Time spent on those reads.", &counts::query_time);
  add("saved_seconds", "Estimated database time that hits saved.", &counts::time_saved);
  add("shadow_checks", "Hits compared with the database.", &counts::shadow_checks);
  add("shadow_mismatches", "Hits that differed from it.", &counts::shadow_mismatches);
  if (level != "statement_") add("bumps", "Counters bumped.", &counts::bumps);
}

void check_metric_prefix(std::string_view prefix) {
  const auto fits = [](char letter) {
    return letter == '_' || base::is_digit(letter) ||
           (base::lower(letter) >= 'a' && base::lower(letter) <= 'z');
  };
  if (prefix.empty() || base::is_digit(prefix.front()) || !std::ranges::all_of(prefix, fits)) {
    throw usage_error{"a metric's prefix is letters, digits and _, and starts with no digit"};
  }
}

}  // namespace

std::string to_prometheus(const statistics& snapshot, const prometheus_options& settings) {
  check_metric_prefix(settings.prefix);
  exposition out{settings.prefix};
  add_counts(out, "", {{"", static_cast<const counts&>(snapshot)}});
  out.metric("epochs_total", "Times that the whole cache was dropped.");
  for (const auto& [reason, count] : by_label("reason", snapshot.epoch_reasons)) {
    out.sample(count, reason);
  }
  out.metric("cache_errors_total", "Failed memcached calls and corrupt entries.")
      .sample(snapshot.cache_errors);
  out.metric("round_trips_total", "Waits for memcached.").sample(snapshot.round_trips);
  out.metric("evictions_total", "Evictions from the in-process tier.").sample(snapshot.evictions);
  out.metric("local_entries", "Entries in the in-process tier.").sample(snapshot.local_entries);
  out.metric("local_bytes", "Size of the in-process tier.").sample(snapshot.local_bytes);
  add_counts(out, "table_", by_label("table", snapshot.tables));
  if (settings.per_statement) {
    add_counts(out, "statement_", by_label("statement", snapshot.statements));
  }
  return out.take();
}

}  // namespace larder
