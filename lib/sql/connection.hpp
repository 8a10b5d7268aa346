#pragma once

#include <larder/detail/buffer.hpp>

#include "sql/plain_select.hpp"
#include "sql/statement.hpp"
#include "sql/table_info.hpp"

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace soci {
class session;
}

namespace larder::sql {

/// What the engine says a statement reads and writes, under one schema and one connection state.
struct plan {
  bool writes = false;

  /// Nothing that it calls can write either. An engine that sees every write need not say.
  bool only_reads = false;

  /// Why the result cannot be cached, if it cannot. Statistics count by it, so it names no value.
  std::string bypass;

  /// Code that the engine cannot see into may write more tables than `written`.
  bool may_write_more = false;

  /// Tables, never views.
  std::vector<std::shared_ptr<const table_info>> reads;
  std::vector<std::shared_ptr<const table_info>> written;

  /// On `reads.front()`, if the statement is a plain select of that table alone.
  std::vector<restriction> restrictions;

  /// A text argument that has one of these in it makes the result depend on more than the data.
  std::vector<std::string_view> unstable_words;
};

/// One run of a statement.
struct call {
  const statement& sql;

  /// As many values as the statement takes. They must outlive `outcome::rest`.
  std::string_view arguments;

  /// Whatever it writes is a mass write, even one row.
  bool mass = false;

  /// If not zero, the schema version that the result will be cached under. A connection that has
  /// not seen that version reloads what it knows first.
  std::uint64_t schema = 0;

  /// If not zero, an engine that can may stop a pure read after more than this many bytes of rows,
  /// and leave the others to `outcome::rest`.
  std::size_t stream_after = 0;

  /// As its plan says.
  bool only_reads = false;
};

/// The rows of a read that have not been taken yet. Use and destroy it as you would its connection.
class cursor {
 public:
  virtual ~cursor() = default;

  /// Replaces `rows` with the heading and the next rows, about `bytes` of them. False at the end.
  virtual bool fetch(detail::row_set& rows, std::size_t bytes) = 0;
};

struct outcome {
  detail::row_set rows;
  std::size_t heading_size = 0;  ///< Of the bytes before the first cell, if the engine says.
  std::unique_ptr<cursor> rest;  ///< Null if `rows` is the whole result.
  bool wrote = false;            ///< The statement is not a pure read.
  std::int64_t changed = 0;

  /// Why these rows must not be stored, if that showed only as the statement ran. A literal.
  std::string_view unstable;

  /// The name of a setting of the connection that the statement changed, and that the same
  /// statement would change on any other.
  std::string setting;

  /// As new, but keeps its memory for rows if that is little.
  void clear() {
    constexpr std::size_t little = std::size_t{128} << 10U;
    if (rows.bytes.size() > little) rows.bytes = {};
    rows.bytes.clear();
    rows.column_count = rows.row_count = heading_size = 0;
    rest.reset();
    wrote = false;
    changed = 0;
    unstable = {};
    setting.clear();
  }
};

/// All of a connection's own state that can change an answer.
struct connection_state {
  std::uint64_t digest = 0;

  /// Why nothing read on the connection may be cached, if so. A literal.
  std::string_view bypass;
};

struct listed_table {
  std::string name;
  std::string bare_name;  ///< Without its schema.
  std::string bypass{};   ///< Why no read of it can be cached, if so.
};

/// One connection, for one thread at a time. It reports what its transactions write to the
/// engine's listener by itself, however they end. SQL errors are SOCI's exceptions.
class connection {
 public:
  virtual ~connection() = default;

  /// Runs the statement to its end, unless asked to stream. Leaves nothing open if it throws.
  virtual void run(const call& request, outcome& result) = 0;

  /// Until this is called with null, what runs reads no more than `analysed` does, and its rows are
  /// to be stored. An engine with a fence probes it first, and reports in `outcome::unstable`.
  virtual void expect_fill(const plan* /*analysed*/) {}

  /// Throws what the database would on preparing the statement. Runs nothing, and is fine inside a
  /// transaction.
  virtual void prepare(const statement& /*sql*/) {}

  /// Whether the database takes that argument, counted from zero, for bytes. Runs nothing.
  virtual bool takes_bytes(const statement& /*sql*/, std::size_t /*argument*/) { return false; }

  /// Runs nothing. It sees every schema change committed before the call.
  virtual plan analyse(const statement& sql) = 0;

  /// Null if there is no such table or view. `name` is as it would be quoted.
  virtual std::shared_ptr<const table_info> describe(std::string_view name) = 0;

  /// In order of name.
  virtual std::vector<listed_table> tables() = 0;

  /// Changes no data, but makes every cache take the commit for a mass write on `table`, or on
  /// everything if it is null. Call it inside a transaction.
  virtual void touch(const std::shared_ptr<const table_info>& table) = 0;

  [[nodiscard]] virtual bool in_transaction() const = 0;

  /// Whether a cursor is open, which holds the connection to an old snapshot.
  [[nodiscard]] virtual bool is_streaming() const { return false; }

  /// The session beneath. What is written through it is noticed, though not precisely.
  virtual soci::session& native() = 0;

  /// Exchanges `id` with what the connection gives as the id of the last row inserted.
  virtual void swap_last_insert_id(std::int64_t& /*id*/) {}

  /// Cheap unless a statement may have changed it. Not meaningful inside a transaction.
  virtual connection_state state() = 0;

  /// Whether it may hold a setting that `state` cannot see. It must then not pass to another
  /// thread.
  [[nodiscard]] virtual bool may_hide_state() const { return false; }

  /// Lets `usable` notice a server that hung up while the connection was idle.
  virtual void check_line() noexcept {}

  /// False once the connection is lost or was inherited by `fork`. It is then only destroyed.
  [[nodiscard]] virtual bool usable() const = 0;
};

}  // namespace larder::sql
