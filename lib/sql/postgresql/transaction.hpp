#pragma once

#include "sql/postgresql/line.hpp"
#include "sql/postgresql/pipeline.hpp"
#include "sql/postgresql/recorder.hpp"
#include "sql/postgresql/sampler.hpp"
#include "sql/write_journal.hpp"

#include <optional>
#include <string>
#include <vector>

namespace larder::sql::postgresql {

/// The transaction that a connection is in, from larder's side: its signature, what it wrote, and
/// the steps of its commit. One object serves all of a connection's transactions in turn.
class transaction final : private fenced_transaction {
 public:
  transaction(line& on, sampler& schema);

  /// Before each statement that may write, and before its pipeline is opened.
  void begin_statement(bool mass);

  /// Adds the command that signs the next statement's writes, if one is needed.
  void sign(pipeline& commands);

  /// A rollback to a savepoint or a RESET may have undone that command.
  void doubt_signature() { signed_at_.reset(); }

  /// For after a statement whose code may RESET it, and then write unseen.
  static std::size_t ask_for_signature(pipeline& commands);
  void check_signature(const result& answer);

  void suspect_schema_change() { may_have_defined_ = true; }
  void suspect_cursor() { may_have_declared_ = true; }

  /// Makes every cache take the commit for a mass write on a table, or for zero on all.
  void touch(Oid table);

  /// The same for all tables, as a whole transaction of its own.
  void announce_everything();

  /// Someone else may commit it, with no bumps, so nothing in it may pass for ours.
  void hand_over();

  [[nodiscard]] std::uint64_t notices() const { return writes_.notices; }
  [[nodiscard]] std::vector<Oid> tables() const { return writes_.tables(); }

  /// Runs `commands`, and in the same round trip fires deferred triggers, ends the signing and
  /// fences `likely_tables`. Only `finish` may follow.
  void run_and_seal(pipeline& commands, std::vector<Oid> likely_tables);

  /// Has the cache bump, and runs `command`. Throws `commit_unknown` if the answer to that is lost.
  void finish(const std::string& command);

  /// After the transaction has ended, in any way.
  void forget();

 private:
  [[nodiscard]] const changes& written() const override { return writes_.written; }
  [[nodiscard]] signing signed_as() const override { return signing_.value_or(signing{}); }
  void fence_schema() override;
  void disown() override { append_unsigned(tables()); }
  void commit() override;

  void leave_triggers_to_the_commit();
  void append_unsigned(const std::vector<Oid>& tables);
  [[nodiscard]] bool has_changed_schema();

  line& line_;
  sampler& schema_;
  recorder writes_;
  std::optional<signing> signing_;
  std::optional<std::uint64_t> signed_at_;  // the count of notices then; each uses up a row
  bool may_have_defined_ = false;
  bool may_have_declared_ = false;
  std::vector<Oid> fenced_;
  std::string commit_command_;
};

/// Throws `commit_unknown` if `failure` is the loss of the line, and else the failure itself.
[[noreturn]] void raise_from_commit(const line& on, const result& failure);

}  // namespace larder::sql::postgresql
