// ./dev bench [--chinook FOLDER] [--chart FILE.svg] [Google Benchmark's own flags]

#include "report.hpp"

#include <fstream>
#include <iostream>

int main(int argc, char** argv) {
  // Interleaved, so that a drift in the machine's speed falls on a case and its baseline alike.
  std::vector<std::string> flags{argv[0], "--benchmark_repetitions=9", "--benchmark_min_time=0.04",
                                 "--benchmark_enable_random_interleaving=true"};
  std::optional<std::string> chart;
  for (int i = 1; i < argc; ++i) {
    const std::string flag = argv[i];
    if (i + 1 < argc && (flag == "--chinook" || flag == "--chart")) {
      (flag == "--chart" ? chart : bench::chinook_folder()) = argv[++i];
    } else {
      flags.push_back(flag);
    }
  }
  std::vector<char*> passed;
  passed.reserve(flags.size());
  for (std::string& flag : flags) passed.push_back(flag.data());
  int count = static_cast<int>(passed.size());
  benchmark::Initialize(&count, passed.data());
  if (benchmark::ReportUnrecognizedArguments(count, passed.data())) return 2;

  bench::pin_to_core(0);
  bench::report results;
  benchmark::RunSpecifiedBenchmarks(&results);
  results.write_table(std::cout);
  if (chart) {
    std::ofstream file{*chart};
    results.write_chart(file);
  }
}
