#pragma once

#include "sql/connection.hpp"
#include "sql/sqlite/analyser.hpp"
#include "sql/sqlite/catalog.hpp"
#include "sql/sqlite/compiled.hpp"
#include "sql/sqlite/cursor.hpp"
#include "sql/sqlite/handle.hpp"
#include "sql/sqlite/recorder.hpp"
#include "sql/statement_cache.hpp"

#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace larder::sql::sqlite {

class engine;

class connection final : public sql::connection {
 public:
  connection(engine& owner, std::unique_ptr<handle> opened);
  connection(const connection&) = delete;
  connection& operator=(const connection&) = delete;
  ~connection() override;

  void run(const call& request, outcome& result) override;
  void prepare(const statement& sql) override;
  plan analyse(const statement& sql) override;
  std::shared_ptr<const table_info> describe(std::string_view name) override;
  std::vector<listed_table> tables() override;
  void touch(const std::shared_ptr<const table_info>& table) override;
  [[nodiscard]] bool in_transaction() const override;
  [[nodiscard]] bool is_streaming() const override;
  soci::session& native() override;
  void swap_last_insert_id(std::int64_t& id) override;
  connection_state state() override;
  [[nodiscard]] bool usable() const override { return open_ != nullptr; }

  /// In a forked child. False if it had to be left open, because closing it would undo the
  /// parent's transaction.
  bool let_go();

 private:
  /// In this order, so that each part is destroyed before what it uses.
  struct parts {
    parts(engine& owner, std::unique_ptr<handle> opened);

    std::unique_ptr<handle> native;
    catalog schema;
    analyser plans;
    recorder writes;
    statement_cache<compiled> statements;
    open_selects streams;
  };

  std::shared_ptr<compiled> compile(const statement& sql);

  /// True if it was stopped with rows still to come, which `may_stream` allows.
  bool run_compiled(compiled& code, const call& request, outcome& result, bool may_stream = false);
  [[nodiscard]] std::optional<std::int64_t> uncommitted_schema() const;
  void run_pragma(const std::string& name, const call& request, outcome& result);
  void follow_locking_mode();

  engine& engine_;
  std::unique_ptr<parts> open_;
  std::uint64_t schema_seen_ = 0;
  std::optional<std::uint64_t> digest_;
  bool exclusive_ = false;

  // Once the native session has been given out, anything may run between two statements.
  bool was_lent_ = false;
  std::optional<std::int64_t> schema_left_;  // `uncommitted_schema` after the last statement
};

}  // namespace larder::sql::sqlite
