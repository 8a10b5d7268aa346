#pragma once

// Runs the built tool as a user would.

#include "support/process.hpp"
#include "support/sqlite_database.hpp"

#include <nlohmann/json.hpp>

#include <optional>
#include <string>
#include <vector>

namespace tool_tests {

using nlohmann::json;
using words = std::vector<std::string>;

struct outcome {
  int code;
  std::string out;
  std::string err;

  [[nodiscard]] json document() const { return json::parse(out); }

  /// An array of the lines of `out`.
  [[nodiscard]] json answers() const;
};

/// `environment` is like `NAME=value`.
outcome run(const words& arguments, const std::string& input = "", const words& environment = {});

/// The tool at the other end of a socket or a terminal, which stays open between requests.
class dialogue {
 public:
  enum class over { socket, terminal };

  dialogue(over kind, const words& arguments, const words& environment = {});
  dialogue(const dialogue&) = delete;
  dialogue& operator=(const dialogue&) = delete;
  ~dialogue();

  void send(std::string_view text) const;

  /// The output up to the end of `text`. Throws if that does not come.
  std::string read_through(const std::string& text);

  [[nodiscard]] support::process& program() { return *program_; }

 private:
  int descriptor_ = -1;
  std::string unread_;
  std::optional<support::process> program_;
};

/// A file with `t(id, v)` = (1, 'a'), (2, 'b').
struct sample {
  explicit sample(const std::string& journal_mode = "wal") : file{journal_mode} {
    file.outside(
        "CREATE TABLE t(id INTEGER PRIMARY KEY, v TEXT); INSERT INTO t VALUES (1, 'a'), (2, 'b')");
  }

  [[nodiscard]] std::string url() const { return file.url(); }
  [[nodiscard]] std::string path() const { return file.path(); }

  /// The values of `v`, joined.
  [[nodiscard]] std::string values() const;

  support::sqlite_database file;
};

std::string contents_of(const std::string& path);
std::string replaced(std::string text, const std::string& from, const std::string& to);

}  // namespace tool_tests
