#pragma once

#include "support/process.hpp"
#include "torture/board.hpp"
#include "torture/worker.hpp"

#include <array>
#include <optional>
#include <string>
#include <vector>

namespace torture {

/// The worker processes of one run.
class crew {
 public:
  /// `tier` is `on`, `off` or `mixed`. Worker 0 has addresses of its own for the servers.
  crew(board& shared, worker_settings common, std::vector<std::string> addresses_of_first,
       std::string tier);

  void start_all();

  /// Asks them to finish. One that does not, or that fails, is a failure of the run.
  void stop_all();

  /// Gives an order, and returns whether it was taken.
  bool tell(std::size_t index, order given);

  /// Waits for the worker to be killed, and starts another. False if it lives on.
  bool replace_when_dead(std::size_t index);

  [[nodiscard]] const support::process& operator[](std::size_t index) const {
    return *running_.at(index);
  }

  /// Fails the run if a worker has ended by itself.
  void check_alive();

 private:
  void start(std::size_t index);

  board& board_;
  worker_settings common_;
  std::vector<std::string> addresses_of_first_;
  std::string tier_;
  std::array<std::optional<support::process>, worker_count> running_;
  std::array<std::size_t, worker_count> lives_{};
};

}  // namespace torture
