#pragma once

// What an engine offers if its database is a server: a journal in which every write leaves a row,
// and a fence, which is a lock on each written table that the server drops at the commit.

#include "base/hash.hpp"
#include "sql/changes.hpp"
#include "sql/table_info.hpp"

#include <cstdint>
#include <memory>
#include <string_view>
#include <vector>

namespace larder::sql {

/// How one transaction's rows in the journal are marked.
struct signing {
  /// Stands for this run of this database, under one schema. Zero if unknown.
  std::uint64_t epoch = 0;

  /// Zero for unsigned rows, which are another program's to every cache.
  std::uint64_t signature = 0;

  /// The epoch is part of it: a writer that knows an older schema may bump the wrong counters.
  static signing of(std::uint64_t cache_identity, std::uint64_t epoch) {
    return {epoch, cache_identity != 0 ? base::hash(cache_identity, epoch) | 1U : 0};
  }
};

struct journal_sample {
  struct table_sum {
    std::shared_ptr<const table_info> table;
    std::uint64_t writes;  ///< By others than `own`. It never falls while `own` stays the same.
  };

  signing own{};
  std::vector<table_sum> sums{};  ///< Of every table, in one order for each epoch.
  std::uint64_t rows = 0;         ///< The journal's size.
  std::string_view problem{};     ///< Why there is no sample, if so. A literal.
};

/// A transaction that has written, holds the fence on its tables, and has only its commit left.
class fenced_transaction {
 public:
  [[nodiscard]] virtual const changes& written() const = 0;
  [[nodiscard]] virtual signing signed_as() const = 0;

  /// Takes the fence on the schema too. It is held already if `written` is everything.
  virtual void fence_schema() = 0;

  /// Adds unsigned rows for its tables.
  virtual void disown() = 0;

  virtual void commit() = 0;

 protected:
  ~fenced_transaction() = default;
};

class fence_listener {
 public:
  /// Has the engine check the schema, unless it did so lately.
  virtual void follow_schema() = 0;

  /// For a transaction that begins now.
  virtual signing sign() = 0;

  /// Bumps, then commits. If it throws before the commit, the transaction is rolled back.
  virtual void commit(fenced_transaction& ending) = 0;

  /// This process may have committed unsigned writes, which its next read must see.
  virtual void committed_unseen() = 0;

 protected:
  ~fence_listener() = default;
};

/// Safe from many threads. It has a connection of its own, and throws for no fault of the server.
class write_journal {
 public:
  /// Before any connection is opened.
  virtual void report_to(fence_listener& listener) = 0;

  /// With `check_schema` the epoch covers every schema change so far. Without, it may lack those
  /// that other programs made since the last such call.
  virtual journal_sample sample(std::uint64_t cache_identity, bool check_schema) = 0;

  /// Whether, at some moment of the call, no transaction held the fence on the schema.
  virtual bool schema_is_unfenced() = 0;

  /// Moves when an analysis has used a part of the schema that the last sample may not have seen.
  [[nodiscard]] virtual std::uint64_t doubts() const = 0;

 protected:
  ~write_journal() = default;
};

}  // namespace larder::sql
