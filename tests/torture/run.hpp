#pragma once

#include <cstdint>
#include <string>

namespace torture {

struct run_settings {
  std::string engine{};
  std::string tier = "mixed";
  std::uint64_t reads = 0;
  std::uint64_t faults = 0;
  std::uint64_t seed = 0;
  double least_hits = 50;  ///< Per cent.
  unsigned seconds = 0;    ///< After which it gives up.
};

/// Goes on until both the reads and the faults are reached, or something fails. Prints what
/// happened, and returns whether it passed.
bool run(const run_settings& settings);

}  // namespace torture
