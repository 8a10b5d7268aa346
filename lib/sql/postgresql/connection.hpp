#pragma once

#include "sql/connection.hpp"
#include "sql/postgresql/line.hpp"
#include "sql/postgresql/prepared.hpp"
#include "sql/postgresql/sampler.hpp"
#include "sql/postgresql/session_state.hpp"
#include "sql/postgresql/transaction.hpp"
#include "sql/statement_cache.hpp"

#include <memory>

namespace larder::sql::postgresql {

/// A statement that is proven to only read takes one round trip, with any probe of the fence. Any
/// other runs in a signed transaction: one round trip, then the bumps, then the commit.
class connection final : public sql::connection {
 public:
  connection(exchange& source, sampler& schema, const options& user);

  void run(const call& request, outcome& result) override;
  void expect_fill(const plan* analysed) override { filling_ = analysed; }
  void prepare(const statement& sql) override;
  bool takes_bytes(const statement& sql, std::size_t argument) override;
  plan analyse(const statement& sql) override;
  std::shared_ptr<const table_info> describe(std::string_view name) override;
  std::vector<listed_table> tables() override;
  void touch(const std::shared_ptr<const table_info>& table) override;
  [[nodiscard]] bool in_transaction() const override { return line_.is_open() && !line_.is_idle(); }
  soci::session& native() override;
  connection_state state() override;
  [[nodiscard]] bool may_hide_state() const override { return state_.may_be_incomplete(); }
  void check_line() noexcept override { line_.check(); }
  [[nodiscard]] bool usable() const override { return line_.is_open(); }

 private:
  std::shared_ptr<prepared> statement_for(const statement& sql);
  result run_with_retry(const call& request, outcome& out);
  result run_once(prepared& code, const call& request, outcome& out);
  result read(prepared& code, const call& request, outcome& out);
  result run_signed(prepared& code, const call& request);
  result run_committing(prepared& code, const call& request);
  result commit(const prepared& code);
  void tidy_up() noexcept;

  exchange& source_;
  sampler& schema_;
  const options& user_;
  line line_;
  session_state state_;
  transaction transaction_;
  std::shared_ptr<const catalog> names_;  // under which `statements_` were prepared
  statement_cache<prepared> statements_;
  bool names_changed_in_transaction_ = false;
  bool was_lent_ = false;
  const plan* filling_ = nullptr;
};

}  // namespace larder::sql::postgresql
