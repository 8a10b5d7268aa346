// The text that Prometheus scrapes.

#include <larder/errors.hpp>
#include <larder/prometheus.hpp>

#include <catch2/catch.hpp>

#include <set>
#include <sstream>

namespace prometheus {

using namespace std::chrono_literals;
using Catch::Contains;

larder::statistics busy() {
  larder::statistics all;
  all.local_hits = 1;
  all.shared_hits = 2;
  all.misses = 3;
  all.bypass_reasons = {{"a clock", 4}};
  all.writes = 5;
  all.queries = 6;
  all.bumps = 7;
  all.shadow_checks = 8;
  all.shadow_mismatches = 9;
  all.query_time = 1500ms;
  all.time_saved = 250us;
  all.epoch_reasons = {{"DDL", 10}};
  all.cache_errors = 11;
  all.round_trips = 12;
  all.evictions = 13;
  all.local_entries = 14;
  all.local_bytes = 15;
  all.tables["posts"] += all;
  all.statements["select ?"] += all;
  return all;
}

TEST_CASE("each figure has its metric") {
  const std::string text = larder::to_prometheus(busy());
  for (const std::string line :
       {R"(hits_total{tier="local"} 1)", R"(hits_total{tier="shared"} 2)", "misses_total 3",
        R"(bypasses_total{reason="a clock"} 4)", "writes_total 5", "queries_total 6",
        "bumps_total 7", "shadow_checks_total 8", "shadow_mismatches_total 9",
        "query_seconds_total 1.5", "saved_seconds_total 0.00025",
        R"(epochs_total{reason="DDL"} 10)", "cache_errors_total 11", "round_trips_total 12",
        "evictions_total 13", "local_entries 14", "local_bytes 15",
        R"(table_hits_total{table="posts",tier="shared"} 2)",
        R"(table_bumps_total{table="posts"} 7)"}) {
    CHECK_THAT(text, Contains("\nlarder_" + line + '\n'));
  }
  CHECK_THAT(text, Contains("# TYPE larder_hits_total counter\n"));
  CHECK_THAT(text, Contains("# TYPE larder_local_bytes gauge\n"));
  CHECK_THAT(text, !Contains("select ?"));
  CHECK_THAT(larder::to_prometheus(busy(), {.prefix = "shop", .per_statement = true}),
             Contains("\nshop_statement_misses_total{statement=\"select ?\"} 3\n"));
}

TEST_CASE("labels are escaped and valid UTF-8, and no series appears twice") {
  larder::statistics all = busy();
  all.tables["a\"} 1\nb\\é"].misses = 1;
  all.tables["bad\xff"].misses = 2;
  all.tables["bad\xfe"].misses = 3;
  const std::string text = larder::to_prometheus(all, {.per_statement = true});
  CHECK_THAT(text, Contains(R"(misses_total{table="a\"} 1\nb\\é"} 1)"));
  CHECK_THAT(text, Contains("misses_total{table=\"bad\uFFFD\"} 5\n"));

  std::istringstream lines{text};
  std::set<std::string> seen;
  std::string metric;
  for (std::string line; std::getline(lines, line);) {
    if (line.starts_with("# HELP ")) continue;
    const std::string series = line.substr(0, line.rfind(' '));
    CHECK(seen.insert(series).second);
    if (line.starts_with("# TYPE ")) {
      metric = series.substr(7);
    } else {
      CHECK(series.substr(0, series.find('{')) == metric);
    }
  }
}

TEST_CASE("a prefix that cannot start a name is refused") {
  CHECK_THROWS_AS(larder::to_prometheus({}, {.prefix = GENERATE("", "1st", "my app", "a\nb")}),
                  larder::usage_error);
}

}  // namespace prometheus
