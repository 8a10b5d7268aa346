#pragma once

#include "torture/board.hpp"

#include <memory>
#include <string>

namespace torture {

/// The database under test, and what other programs do to it. None of this goes through larder.
class subject {
 public:
  /// `engine` is `wal`, `journal` or `postgresql`. The tables are made, and empty.
  static std::unique_ptr<subject> create(const std::string& engine);
  virtual ~subject() = default;

  [[nodiscard]] virtual std::string url() const = 0;

  /// Runs a script as one transaction, and returns as soon as it is committed.
  virtual void write(const std::string& script) = 0;

  virtual void checkpoint() = 0;
  virtual void vacuum() = 0;

  /// Only a server can be restarted, and only a server has a grace period.
  [[nodiscard]] virtual bool is_server() const { return false; }
  virtual void restart(bool /*crash*/) {}

  /// Holds every row against the writes that are known to be committed.
  void audit(board& shared) const;
};

}  // namespace torture
