#pragma once

#include "sql/connection.hpp"
#include "sql/sqlite/analyser.hpp"
#include "sql/sqlite/catalog.hpp"
#include "sql/sqlite/handle.hpp"
#include "sql/sqlite/recorder.hpp"
#include "sql/statement_cache.hpp"

#include <memory>
#include <optional>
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
  plan analyse(const statement& sql) override;
  std::shared_ptr<const table_info> describe(std::string_view name) override;
  std::vector<std::string> table_names() override;
  void touch(const std::shared_ptr<const table_info>& table) override;
  [[nodiscard]] bool in_transaction() const override;
  soci::session& native() override { return open_->native->session(); }
  connection_state state() override;
  [[nodiscard]] bool usable() const override { return open_ != nullptr; }

  /// In a forked child. False if it had to be left open, because closing it would undo the
  /// parent's transaction.
  bool let_go();

 private:
  /// A user's statement, ready to run again.
  struct compiled {
    compiled(handle& owner, const statement& sql);
    void refresh_heading();

    prepared program;
    std::vector<std::pair<std::size_t, int>> bindings;  // argument and position, by argument
    bool read_only;
    std::string_view changes_everything;
    detail::buffer heading;
    int column_count = 0;
    int heading_version = -1;
  };

  /// In this order, so that each part is destroyed before what it uses.
  struct parts {
    parts(engine& owner, std::unique_ptr<handle> opened);

    std::unique_ptr<handle> native;
    catalog schema;
    analyser plans;
    recorder writes;
    statement_cache<compiled> statements;
  };

  void run_compiled(compiled& code, const call& request, outcome& result);
  void run_pragma(const std::string& name, const call& request, outcome& result);
  void follow_locking_mode();

  engine& engine_;
  std::unique_ptr<parts> open_;
  std::uint64_t schema_seen_ = 0;
  std::optional<std::uint64_t> digest_;
  bool exclusive_ = false;
};

}  // namespace larder::sql::sqlite
