#include "report.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <iostream>

namespace bench {
namespace {

std::string short_number(double number) {
  const bool whole = number >= 99.5 || number == std::round(number);
  return fmt::format("{:.{}f}", number, whole ? 0 : number >= 9.95 ? 1 : 2);
}

std::string duration(double seconds) {
  for (const char* unit : {"s", "ms", "µs"}) {
    if (seconds >= 1) return fmt::format("{} {}", short_number(seconds), unit);
    seconds *= 1000;
  }
  return short_number(seconds) + " ns";
}

std::string goal_of(const line& shown, double value) {
  if (!shown.goal) return "";
  const bool is_floor = shown.kind == line::form::times_faster;
  const bool met = is_floor ? value >= *shown.goal : value <= *shown.goal;
  return fmt::format("{} {:g}{}", is_floor ? "≥" : "≤", *shown.goal, met ? "" : " **missed**");
}

}  // namespace

bool report::ReportContext(const Context& context) {
  PrintBasicContext(&std::cerr, context);
  return true;
}

void report::ReportRuns(const std::vector<Run>& runs) {
  for (const Run& run : runs) {
    if (run.run_type != Run::RT_Iteration || run.error_occurred) continue;
    const std::string& name = run.run_name.function_name;
    samples_[name].push_back(run.real_accumulated_time / static_cast<double>(run.iterations));
    for (const auto& [label, count] : run.counters)
      samples_[fmt::format("{}:{}", name, label)].push_back(count);
  }
  const std::string& name = runs.front().run_name.function_name;
  if (runs.front().run_type == Run::RT_Iteration && median(name)) {
    std::cerr << fmt::format("{:<56}{:>10}\n", name, duration(*median(name)));
  }
}

std::optional<double> report::median(const std::string& name) const {
  const auto found = samples_.find(name);
  if (found == samples_.end()) return {};
  std::vector<double> sorted = found->second;
  std::ranges::sort(sorted);
  return sorted[sorted.size() / 2];
}

std::optional<report::figure> report::figure_of(const line& shown) const {
  if (shown.kind == line::form::counter) {
    const auto count = median(shown.measured + ':' + shown.baseline);
    if (!count) return {};
    return figure{*count, fmt::format("| | {} {}", short_number(*count), shown.baseline)};
  }
  const auto ours = median(shown.measured);
  const auto theirs = median(shown.baseline);
  if (!ours || !theirs) return {};
  const bool faster = shown.kind == line::form::times_faster;
  const double ratio = faster ? *theirs / *ours : *ours / *theirs;
  return figure{ratio, fmt::format("{} | {} | {}× {}", duration(*ours), duration(*theirs),
                                   short_number(ratio), faster ? "as fast" : "the cost")};
}

void report::write_table(std::ostream& out) const {
  out << "| Case / baseline | Time | Baseline | Result | Target |\n|---|--:|--:|--:|---|\n";
  for (const line& shown : lines()) {
    if (const auto found = figure_of(shown)) {
      out << fmt::format("| {} | {} | {} |\n", shown.label, found->detail,
                         goal_of(shown, found->value));
    }
  }
}

void report::write_chart(std::ostream& out) const {
  constexpr int left = 520;
  constexpr int step = 24;
  const auto x_of = [](double ratio) { return left + 130 * std::log10(std::max(ratio, 0.5) * 2); };
  std::string bars;
  int y = 40;
  for (const line& shown : lines()) {
    const auto found = figure_of(shown);
    if (!found || shown.kind != line::form::times_faster || !shown.goal) continue;
    std::string label = shown.label;
    std::erase_if(label,
                  [](char letter) { return letter == '`' || letter == '<' || letter == '&'; });
    const double end = x_of(found->value);
    bars += fmt::format(
        R"(<text x="{}" y="{}" text-anchor="end">{}</text><rect x="{}" y="{}" width="{:.0f}" )"
        R"(height="16" fill="{}"/><path d="M{:.0f} {}v20" stroke="#000" stroke-width="2"/>)"
        R"(<text x="{:.0f}" y="{}">{}×</text>)"
        "\n",
        left - 8, y + 12, label, left, y, end - left,
        found->value >= *shown.goal ? "#5b9bd5" : "#e0985a", x_of(*shown.goal), y - 2,
        std::max(end, x_of(*shown.goal)) + 6, y + 12, short_number(found->value));
    y += step;
  }
  out << fmt::format(
      R"(<svg xmlns="http://www.w3.org/2000/svg" width="1180" height="{}" font-family="sans-serif" )"
      R"(font-size="12"><rect width="100%" height="100%" fill="#fff"/><text x="{}" y="22" )"
      R"(font-weight="bold">Times as fast as the baseline (log scale; a tick is the target)</text>)"
      "\n{}</svg>\n",
      y + 10, left, bars);
}

}  // namespace bench
