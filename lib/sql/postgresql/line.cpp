#include "sql/postgresql/line.hpp"

#include "sql/postgresql/address.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <poll.h>
#include <soci/postgresql/soci-postgresql.h>
#include <unistd.h>

#include <utility>

namespace larder::sql::postgresql {

exchange::exchange(std::string_view url_rest) : connect_string_{connect_string(url_rest)} {}

void exchange::after_fork() noexcept {
  // libpq's goodbye would end the parent's session, so it goes nowhere.
  const int nowhere = ::open("/dev/null", O_RDWR | O_CLOEXEC);
  for (line* inherited : open_) {
    inherited->give_up();
    const int socket = PQsocket(inherited->native());
    if (socket >= 0 && dup3(nowhere, socket, O_CLOEXEC) < 0) close(socket);
  }
  close(nowhere);
}

line::line(exchange& source)
    : source_{source},
      session_{*soci::factory_postgresql(), source.connect_string_},
      native_{static_cast<soci::postgresql_session_backend*>(session_.get_backend())->conn_} {
  PQsetNoticeReceiver(native_, receive_notice, this);
  const std::lock_guard held{source_.lock_};
  source_.open_.push_back(this);
}

line::~line() {
  const std::lock_guard held{source_.lock_};
  std::erase(source_.open_, this);
}

void line::receive_notice(void* self, const PGresult* notice) {
  auto& owner = *static_cast<line*>(self);
  // An error that comes between commands is the server's last word.
  if (field_of(notice, PG_DIAG_SEVERITY_NONLOCALIZED) == "FATAL") owner.give_up();
  if (owner.on_notice) owner.on_notice(notice);
}

void line::check() noexcept {
  pollfd incoming{PQsocket(native_), POLLIN, 0};
  while (is_open() && poll(&incoming, 1, 0) > 0) {
    if (PQconsumeInput(native_) == 0) return give_up();
    PQisBusy(native_);  // Parses what came.
  }
}

std::string_view line::reported(const char* setting) const {
  const char* text = PQparameterStatus(native_, setting);
  return text != nullptr ? text : "";
}

void line::roll_back() noexcept {
  if (!is_open() || is_idle()) return;
  const result ignored{PQexec(native_, "ROLLBACK")};
  if (!is_idle()) give_up();
}

std::string line::new_name() {
  return fmt::format("larder_{}", ++names_);
}

void line::free_released() {
  // A failure would abort an open transaction, so one is risked only to bound the server's memory.
  constexpr std::size_t most_left_in_transaction = 256;
  if (released_.size() <= (is_idle() ? 0 : most_left_in_transaction) || is_aborted()) return;
  std::string script;
  for (const std::string& name : std::exchange(released_, {})) {
    script += fmt::format("DEALLOCATE {};", name);
  }
  const bool in_transaction = !is_idle();
  const result freed{PQexec(native_, script.c_str())};
  if (freed.failed() && in_transaction) freed.raise();
}

void line::forget_names() {
  kept_.clear();
  released_.clear();
}

}  // namespace larder::sql::postgresql
