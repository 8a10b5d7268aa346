#include "soci_backend/session.hpp"

#include "soci_backend/blobs.hpp"
#include "soci_backend/statement.hpp"

namespace larder::soci_backend {

session::session(std::shared_ptr<core::context> database)
    : link_{std::make_shared<link>(std::move(database))} {}

bool session::is_connected() {
  try {
    if (link_->habits().has_server) link_->run("SELECT 1");
    return true;
  } catch (const soci::soci_error&) {
    // A transaction that has failed refuses the question, and is still there afterwards.
    return link_->is_connected();
  }
}

bool session::get_next_sequence_value(soci::session& /*sql*/, const std::string& sequence,
                                      long long& number) {
  const std::string_view query = link_->habits().next_sequence_value_query;
  if (query.empty()) return false;
  detail::buffer name;
  name.put_text(sequence);
  number = first_cell(link_->run(query, name.view())).integer();
  return true;
}

bool session::get_last_insert_id(soci::session& /*sql*/, const std::string& /*table*/,
                                 long long& id) {
  const std::string_view query = link_->habits().last_insert_id_query;
  if (query.empty()) return false;
  id = first_cell(link_->run(query)).integer();
  return true;
}

std::string session::get_table_names_query() const {
  const std::string_view own = link_->habits().table_names_query;
  return own.empty() ? session_backend::get_table_names_query() : std::string{own};
}

std::string session::create_column_type(column_type type, int precision, int scale) {
  const auto own = link_->habits().name_of_type;
  return own == nullptr ? session_backend::create_column_type(type, precision, scale)
                        : std::string{own(type)};
}

std::string session::empty_blob() {
  const std::string_view own = link_->habits().empty_blob;
  return own.empty() ? session_backend::empty_blob() : std::string{own};
}

soci::details::statement_backend* session::make_statement_backend() {
  return new statement{link_};
}

soci::details::rowid_backend* session::make_rowid_backend() {
  return make_rowid().release();
}

soci::details::blob_backend* session::make_blob_backend() {
  return make_blob(link_).release();
}

}  // namespace larder::soci_backend
