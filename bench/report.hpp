#pragma once

#include "harness.hpp"

#include <map>
#include <ostream>
#include <string>
#include <vector>

namespace bench {

/// Shows progress, and keeps every repetition for the closing table, which uses their medians.
class report : public benchmark::BenchmarkReporter {
 public:
  bool ReportContext(const Context& context) override;
  void ReportRuns(const std::vector<Run>& runs) override;

  /// In Markdown.
  void write_table(std::ostream& out) const;

  /// In SVG: the lines that have a speed-up as their goal.
  void write_chart(std::ostream& out) const;

 private:
  struct figure {
    double value;
    std::string detail;
  };

  [[nodiscard]] std::optional<double> median(const std::string& name) const;
  [[nodiscard]] std::optional<figure> figure_of(const line& shown) const;

  std::map<std::string, std::vector<double>> samples_;  // seconds by case; counters by "case:name"
};

}  // namespace bench
