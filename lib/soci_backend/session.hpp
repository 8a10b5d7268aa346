#pragma once

#include "soci_backend/link.hpp"
#include "soci_backend/no_native_handle.hpp"

#include <memory>
#include <string>

namespace larder::soci_backend {

/// SOCI's session, as one conversation with the database.
class session final : public soci::details::session_backend {
 public:
  explicit session(std::shared_ptr<core::context> database);
  session(const session&) = delete;
  session& operator=(const session&) = delete;
  ~session() override { link_->close(); }

  [[nodiscard]] std::shared_ptr<link> source() const { return link_; }

  bool is_connected() override;
  void begin() override { link_->run("BEGIN"); }
  void commit() override { link_->run("COMMIT"); }
  void rollback() override { link_->run("ROLLBACK"); }

  bool get_next_sequence_value(soci::session& sql, const std::string& sequence,
                               long long& number) override;
  bool get_last_insert_id(soci::session& sql, const std::string& table, long long& id) override;

  [[nodiscard]] std::string get_table_names_query() const override;
  std::string create_column_type(column_type type, int precision, int scale) override;
  std::string empty_blob() override;
  [[nodiscard]] std::string get_dummy_from_table() const override { return {}; }

  /// Not the engine's name, which programs test before they cast to its classes.
  [[nodiscard]] std::string get_backend_name() const override { return "larder"; }

  soci::details::statement_backend* make_statement_backend() override;
  soci::details::rowid_backend* make_rowid_backend() override;
  soci::details::blob_backend* make_blob_backend() override;

 private:
  no_native_handle guard_;
  std::shared_ptr<link> link_;
};

}  // namespace larder::soci_backend
