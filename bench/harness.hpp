#pragma once

// Cases are Google Benchmark functions, timed by the wall clock. The process and the servers that
// it starts run on one core. A case keeps what is slow to set up in a function-local static.

#include <benchmark/benchmark.h>

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

namespace bench {

/// Registers a case. Call these from a `const bool registered = [] { ...; return true; }();`.
benchmark::internal::Benchmark* add(const std::string& name,
                                    std::function<void(benchmark::State&)> body);

/// A line of the closing table, shown if its cases ran. With no goal it is only reported.
struct line {
  enum class form { times_faster, times_the_cost, counter };

  std::string label;
  form kind;
  std::string measured;
  std::string baseline;  ///< A case, or for `counter` the name of one of `measured`'s counters.
  std::optional<double> goal;
};

void times_faster(std::string label, std::string measured, std::string baseline,
                  std::optional<double> at_least = {});
void times_the_cost(std::string label, std::string measured, std::string baseline,
                    std::optional<double> at_most = {});
void counter(std::string label, std::string measured, std::string name,
             std::optional<double> at_most = {});

const std::vector<line>& lines();

/// Ends the run: a benchmark of a wrong answer means nothing.
[[noreturn]] void wrong(const char* what);

inline void expect(bool holds, const char* what = "a wrong answer") {
  if (!holds) wrong(what);
}

/// Ends the run unless the command succeeds.
void run_shell(const std::string& command);

/// The folder given as `--chinook`, which has chinook-sqlite.sql and chinook-postgresql.sql.
std::optional<std::string>& chinook_folder();

/// Moves the calling thread to the nth core that the process may use.
void pin_to_core(int nth);

/// Visits 1 to `count` in a fixed random order, over and over.
class spread {
 public:
  explicit spread(std::int64_t count, unsigned seed = 1);

  std::int64_t next() {
    if (at_ == keys_.size()) at_ = 0;
    return keys_[at_++];
  }
  [[nodiscard]] bool at_start() const { return at_ == 0 || at_ == keys_.size(); }

 private:
  std::vector<std::int32_t> keys_;
  std::size_t at_ = 0;
};

}  // namespace bench
