#include "sql/sqlite/handle.hpp"

#include <larder/errors.hpp>

#include "base/scope_exit.hpp"
#include "base/text.hpp"
#include "sql/sqlite/shim.hpp"

#include <fmt/core.h>

#include <cmath>
#include <cstring>
#include <thread>

namespace larder::sql::sqlite {
namespace {

std::string_view bytes_of(const void* data, sqlite3_value* cell) {
  return {static_cast<const char*>(data), static_cast<std::size_t>(sqlite3_value_bytes(cell))};
}

}  // namespace

value value_of(sqlite3_value* cell) {
  switch (sqlite3_value_type(cell)) {
    case SQLITE_INTEGER:
      return value::of_integer(sqlite3_value_int64(cell));
    case SQLITE_FLOAT:
      return value::of_real(sqlite3_value_double(cell));
    case SQLITE_TEXT:
      return value::of_text(bytes_of(sqlite3_value_text(cell), cell));
    case SQLITE_BLOB:
      return value::of_blob(bytes_of(sqlite3_value_blob(cell), cell));
    default:
      return {};
  }
}

handle::handle(const location& where, std::chrono::milliseconds busy_timeout)
    : busy_timeout_{busy_timeout} {
  try {
    session_.open(soci::sqlite3, where.connect_string(shim_over(where.vfs)));
  } catch (soci::sqlite3_soci_error& problem) {
    problem.add_context(fmt::format("while opening {}", where.path));
    throw;
  }
  native_ = static_cast<soci::sqlite3_session_backend*>(session_.get_backend())->conn_;
  sqlite3_busy_handler(native_, wait_while_busy, this);
}

// SQLite's own handler sleeps up to 100 ms at a time, and so loses the lock to busier writers until
// it gives up.
int handle::wait_while_busy(void* self, int attempts) {
  auto& waiter = *static_cast<handle*>(self);
  const auto now = std::chrono::steady_clock::now();
  if (attempts == 0) waiter.busy_since_ = now;
  if (now - waiter.busy_since_ >= waiter.busy_timeout_) return 0;
  std::this_thread::sleep_for(std::chrono::microseconds{50 * std::min(attempts + 1, 20)});
  return 1;
}

sqlite3_file* handle::file() const {
  sqlite3_file* main = nullptr;
  sqlite3_file_control(native_, "main", SQLITE_FCNTL_FILE_POINTER, static_cast<void*>(&main));
  return main;
}

std::string handle::path() const {
  const char* name = sqlite3_db_filename(native_, "main");
  return name != nullptr ? name : "";
}

void handle::execute(const std::string& sql) const {
  const int code = sqlite3_exec(native_, sql.c_str(), nullptr, nullptr, nullptr);
  if (code != SQLITE_OK) fail(code);
}

void handle::disown() const {
  sqlite3_db_config(native_, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 1, nullptr);
}

void handle::fail(int code) const {
  // SQLite quotes the whole of a bad token, which can be most of the statement.
  throw soci::sqlite3_soci_error{base::excerpt(sqlite3_errmsg(native_), 500), code};
}

prepared::prepared(handle& owner, const std::string& sql)
    : owner_{owner}, backend_{owner.session().make_statement_backend()} {
  try {
    backend_->prepare(sql, soci::details::st_repeatable_query);
  } catch (const soci::sqlite3_soci_error& problem) {
    owner.fail(problem.result());
  }
  native_ = static_cast<soci::sqlite3_statement_backend*>(backend_.get())->stmt_;
  if (native_ == nullptr || std::strlen(sqlite3_sql(native_)) != sql.size()) {
    backend_->clean_up();
    throw usage_error{
        fmt::format("SQLite does not read this as exactly one statement: {}", base::excerpt(sql))};
  }
}

prepared::~prepared() {
  backend_->clean_up();
}

void prepared::bind(int position, const value& argument) {
  // A null pointer would bind NULL, however short the text.
  const char* bytes = argument.bytes().empty() ? "" : argument.bytes().data();
  const sqlite3_uint64 size = argument.bytes().size();
  int code = SQLITE_OK;
  switch (argument.type()) {
    case kind::null:
      code = sqlite3_bind_null(native_, position);
      break;
    case kind::boolean:
    case kind::integer:
      code = sqlite3_bind_int64(native_, position, argument.integer());
      break;
    case kind::real:
      if (std::isnan(argument.real())) {
        throw conversion_error{fmt::format(
            "parameter {} is NaN, which SQLite would turn into NULL; pass NULL if you mean it",
            position)};
      }
      code = sqlite3_bind_double(native_, position, argument.real());
      break;
    case kind::text:
    case kind::time:
      code = sqlite3_bind_text64(native_, position, bytes, size, SQLITE_STATIC, SQLITE_UTF8);
      break;
    case kind::blob:
      code = sqlite3_bind_blob64(native_, position, bytes, size, SQLITE_STATIC);
      break;
  }
  if (code != SQLITE_OK) owner_.fail(code);
}

bool prepared::step() {
  const int code = sqlite3_step(native_);
  if (code != SQLITE_ROW && code != SQLITE_DONE) owner_.fail(code);
  return code == SQLITE_ROW;
}

void prepared::for_each_row(std::initializer_list<std::string_view> arguments,
                            detail::function_ref<void(const prepared&)> visit) {
  const base::scope_exit close{[this] { reset(); }};
  int position = 0;
  for (const std::string_view argument : arguments) bind(++position, value::of_text(argument));
  while (step()) visit(*this);
}

std::int64_t prepared::scalar() {
  const base::scope_exit close{[this] { reset(); }};
  return step() ? integer(0) : 0;
}

}  // namespace larder::sql::sqlite
