#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace torture {

/// A worker is this program started again, with `--worker` and then these.
struct worker_settings {
  std::string board_path;
  std::string url;
  std::size_t index = 0;
  std::uint64_t seed = 0;
  bool has_local_tier = true;
  std::vector<std::string> memcached{};

  [[nodiscard]] std::vector<std::string> command() const;
  static worker_settings parse(const std::vector<std::string>& command);
};

/// Reads and writes on two threads until it is told to stop.
void work(const worker_settings& settings);

}  // namespace torture
