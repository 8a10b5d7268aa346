#include "harness.hpp"

#include "support/process.hpp"

#include <fmt/core.h>
#include <sched.h>

#include <algorithm>
#include <numeric>
#include <random>

namespace bench {
namespace {

std::vector<line>& all_lines() {
  static std::vector<line> all;
  return all;
}

std::string& running_case() {
  static std::string name;
  return name;
}

}  // namespace

benchmark::internal::Benchmark* add(const std::string& name,
                                    std::function<void(benchmark::State&)> body) {
  return benchmark::RegisterBenchmark(name.c_str(),
                                      [name, body = std::move(body)](benchmark::State& state) {
                                        running_case() = name;
                                        body(state);
                                      });
}

void times_faster(std::string label, std::string measured, std::string baseline,
                  std::optional<double> at_least) {
  all_lines().push_back({std::move(label), line::form::times_faster, std::move(measured),
                         std::move(baseline), at_least});
}

void times_the_cost(std::string label, std::string measured, std::string baseline,
                    std::optional<double> at_most) {
  all_lines().push_back({std::move(label), line::form::times_the_cost, std::move(measured),
                         std::move(baseline), at_most});
}

void counter(std::string label, std::string measured, std::string name,
             std::optional<double> at_most) {
  all_lines().push_back(
      {std::move(label), line::form::counter, std::move(measured), std::move(name), at_most});
}

const std::vector<line>& lines() {
  return all_lines();
}

void wrong(const char* what) {
  fmt::print(stderr, "benchmark {} failed: {}\n", running_case(), what);
  std::exit(EXIT_FAILURE);
}

void run_shell(const std::string& command) {
  expect(support::process{{std::string{"sh"}, "-c", command}}.wait() == 0, "a command failed");
}

std::optional<std::string>& chinook_folder() {
  static std::optional<std::string> folder;
  return folder;
}

void pin_to_core(int nth) {
  static const std::vector<std::size_t> cores = [] {
    cpu_set_t allowed;
    sched_getaffinity(0, sizeof allowed, &allowed);
    std::vector<std::size_t> found;
    for (std::size_t core = 0; core < CPU_SETSIZE; ++core) {
      if (CPU_ISSET(core, &allowed) != 0) found.push_back(core);
    }
    return found;
  }();
  cpu_set_t one;
  CPU_ZERO(&one);
  CPU_SET(cores[static_cast<std::size_t>(nth) % cores.size()], &one);
  sched_setaffinity(0, sizeof one, &one);
}

spread::spread(std::int64_t count, unsigned seed) : keys_(static_cast<std::size_t>(count)) {
  std::iota(keys_.begin(), keys_.end(), 1);
  std::shuffle(keys_.begin(), keys_.end(), std::mt19937{seed});
}

}  // namespace bench
