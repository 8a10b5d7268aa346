#pragma once

#include <cstdio>
#include <cstdlib>

namespace fuzz {

/// Ends the run as a crash, so that libFuzzer saves the input.
inline void require(bool holds, const char* rule) {
  if (holds) return;
  std::fprintf(stderr, "broken: %s\n", rule);
  std::abort();
}

}  // namespace fuzz
