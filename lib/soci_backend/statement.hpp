#pragma once

#include "soci_backend/arguments.hpp"
#include "soci_backend/link.hpp"
#include "soci_backend/no_native_handle.hpp"
#include "soci_backend/result.hpp"

#include <memory>
#include <string>
#include <vector>

namespace larder::soci_backend {

/// SOCI's statement, on the one read path and the one write path.
class statement final : public soci::details::statement_backend {
 public:
  explicit statement(std::shared_ptr<link> source);

  void alloc() override {}
  void clean_up() override { rows_.clear(); }
  void prepare(const std::string& text, soci::details::statement_type use) override;

  exec_fetch_result execute(int number) override;
  exec_fetch_result fetch(int number) override;

  long long get_affected_rows() override { return affected_; }
  int get_number_of_rows() override { return static_cast<int>(rows_.batch_size()); }
  [[nodiscard]] std::string get_parameter_name(int index) const override;
  std::string rewrite_for_procedure_call(const std::string& text) override;

  int prepare_for_describe() override;
  void describe_column(int number, column_type& type, std::string& name) override;

  soci::details::standard_into_type_backend* make_into_type_backend() override;
  soci::details::standard_use_type_backend* make_use_type_backend() override;
  soci::details::vector_into_type_backend* make_vector_into_type_backend() override;
  soci::details::vector_use_type_backend* make_vector_use_type_backend() override;

 private:
  void check_with_database();
  void run();
  [[nodiscard]] long long affected_by_last_run() const;

  no_native_handle guard_;
  std::shared_ptr<link> link_;
  std::shared_ptr<const parsed_query> query_;
  arguments arguments_;
  detail::buffer request_;  // before `rows_`, whose cursor may be bound to it
  result rows_;
  std::vector<column_type> types_;
  long long affected_ = 0;
  std::size_t runs_ = 0;
  bool ran_to_describe_ = false;
  bool has_single_into_ = false;
};

}  // namespace larder::soci_backend
