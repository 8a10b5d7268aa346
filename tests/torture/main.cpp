// Hunts for stale reads and lost writes, with real processes and servers, while they fail.

#include "torture/run.hpp"
#include "torture/worker.hpp"

#include <CLI/CLI.hpp>

#include <iostream>
#include <random>

namespace {

int torture_all(int argc, char** argv) {
  torture::run_settings settings{
      .reads = 10'000'000, .faults = 1000, .seed = std::random_device{}(), .seconds = 3600};
  std::vector<std::string> engines{"wal", "journal"};

  CLI::App app{"Hunts for stale reads and lost writes while processes and servers fail."};
  app.option_defaults()->always_capture_default();
  app.add_option("--engine", engines, "SQLite in either mode, or PostgreSQL; they run in turn")
      ->check(CLI::IsMember({"wal", "journal", "postgresql"}));
  app.add_option("--local", settings.tier, "Which workers have an in-process tier")
      ->check(CLI::IsMember({"on", "off", "mixed"}));
  app.add_option("--reads", settings.reads, "Checked reads, shared among the engines")
      ->check(CLI::PositiveNumber);
  app.add_option("--faults", settings.faults, "Faults, shared among the engines")
      ->check(CLI::NonNegativeNumber);
  app.add_option("--seed", settings.seed, "Of every choice; random if not given");
  app.add_option("--least-hits", settings.least_hits, "Fail below this per cent of hits")
      ->check(CLI::Range(0, 100));
  app.add_option("--seconds", settings.seconds, "Fail if an engine needs longer");
  CLI11_PARSE(app, argc, argv);

  for (std::uint64_t* total : {&settings.reads, &settings.faults}) {
    *total = (*total + engines.size() - 1) / engines.size();
  }
  bool passed = true;
  for (const std::string& engine : engines) {
    settings.engine = engine;
    passed = torture::run(settings) && passed;
  }
  return passed ? 0 : 1;
}

}  // namespace

int main(int argc, char** argv) {
  try {
    if (argc < 2 || argv[1] != std::string_view{"--worker"}) return torture_all(argc, argv);
    torture::work(torture::worker_settings::parse({argv, argv + argc}));
    return 0;
  } catch (const std::exception& problem) {
    std::cerr << "larder_torture: " << problem.what() << '\n';
    return 2;
  }
}
