#pragma once

#include "sql/postgresql/line.hpp"
#include "sql/postgresql/result.hpp"

#include <fmt/format.h>

#include <initializer_list>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace larder::sql::postgresql {

struct parameter {
  std::optional<std::string> bytes;  ///< Nothing for NULL.
  bool binary = false;
};

/// Numbers as the text of an array.
template <class Numbers>
std::string array_of(const Numbers& numbers) {
  return fmt::format("{{{}}}", fmt::join(numbers, ","));
}

/// Commands that go to the server together, in one round trip. After one fails the rest are
/// skipped, up to the next `end_transaction`. Each call returns the number of its answer.
///
/// The first column of each of larder's own selects is named `larder_...`, to be told in logs.
class pipeline {
 public:
  using texts = std::initializer_list<std::string>;

  explicit pipeline(line& to);
  pipeline(const pipeline&) = delete;
  pipeline& operator=(const pipeline&) = delete;
  ~pipeline();

  std::size_t once(const std::string& sql, texts parameters = {});

  /// For one of a fixed few statements, which then stays prepared.
  std::size_t kept(std::string_view sql, texts parameters = {});

  /// The server infers each type that is zero.
  std::size_t prepare(const std::string& name, const std::string& sql, std::span<const Oid> types);
  std::size_t describe(const std::string& name);
  std::size_t execute(const std::string& name, std::span<const parameter> parameters);

  /// Outside BEGIN, makes the commands so far a transaction of their own.
  void end_transaction();

  /// Waits for all the answers. Returns the first that failed, or null.
  [[nodiscard]] const result* try_run();

  /// The same, but throws the failure.
  void run();

  result& operator[](std::size_t number) { return steps_[number].answer; }

 private:
  struct step {
    bool is_end = false;
    std::string_view keeps{};  // the statement that it prepares to be kept
    result answer{};
  };

  std::size_t sent(int status);
  result receive(bool is_end);

  line& line_;
  std::vector<step> steps_;
  bool finished_ = false;
};

/// One command, in a round trip of its own. Throws if it fails.
result ask(line& to, const std::string& sql, pipeline::texts parameters = {});
result ask_kept(line& to, std::string_view sql, pipeline::texts parameters = {});

}  // namespace larder::sql::postgresql
