#include "support/postgres_server.hpp"

#include "support/socket.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <grp.h>
#include <libpq-fe.h>
#include <sys/prctl.h>
#include <unistd.h>

#include <csignal>
#include <cstdlib>
#include <fstream>
#include <sstream>
#include <stdexcept>

namespace support {
namespace {

constexpr uid_t nobody = 65534;

/// What a child runs to become `command`, with its output appended to `log`.
std::function<int()> unprivileged(std::vector<std::string> command, std::string log) {
  return [command = std::move(command), log = std::move(log), parent = getpid()] {
    const int output = open(log.c_str(), O_WRONLY | O_CREAT | O_APPEND, 0644);
    dup2(output, STDOUT_FILENO);
    dup2(output, STDERR_FILENO);
    close_range(3, ~0U, 0);
    const bool is_root = geteuid() == 0;
    if (is_root && (setgroups(0, nullptr) != 0 || setgid(nobody) != 0 || setuid(nobody) != 0)) {
      return 126;
    }
    // A change of user clears the signal. On SIGQUIT the server takes its children with it.
    prctl(PR_SET_PDEATHSIG, SIGQUIT);
    if (getppid() != parent || chdir("/") != 0) return 126;
    std::vector<char*> arguments;
    arguments.reserve(command.size() + 1);
    for (const std::string& each : command) arguments.push_back(const_cast<char*>(each.c_str()));
    arguments.push_back(nullptr);
    return execv(arguments.front(), arguments.data());
  };
}

[[noreturn]] void fail_with_log(const std::string& what, const std::string& log) {
  std::ostringstream text;
  text << what << ":\n" << std::ifstream{log}.rdbuf();
  throw std::runtime_error{text.str()};
}

}  // namespace

std::string postgres_server::program(const std::string& name) {
  if (std::string{LARDER_POSTGRESQL_BIN}.ends_with("NOTFOUND")) {
    throw std::runtime_error{"the tests need a PostgreSQL server: apt-get install postgresql"};
  }
  return LARDER_POSTGRESQL_BIN "/" + name;
}

postgres_server::postgres_server(std::vector<std::string> settings)
    : settings_{std::move(settings)} {
  if (geteuid() == 0 && chown((folder_ / "").c_str(), nobody, nobody) != 0) {
    throw std::runtime_error{"cannot give the scratch folder to the user nobody"};
  }
  process initdb{
      unprivileged({program("initdb"), "--no-sync", "--auth=trust", "--no-locale",
                    "--encoding=UTF8", "--username=postgres", "--wal-segsize=1", data_file("")},
                   folder_ / "log")};
  if (initdb.wait() != 0) fail_with_log("initdb failed", folder_ / "log");
  // Another program may take the port between our finding it and the server's binding it.
  for (int attempt = 0; attempt < 5; ++attempt) {
    port_ = free_port();
    if (try_start()) return;
  }
  fail_with_log("postgres did not start", folder_ / "log");
}

std::string postgres_server::connect_string(const std::string& database,
                                            const std::string& user) const {
  return fmt::format("host=127.0.0.1 port={} dbname={} user={}", port_, database, user);
}

bool postgres_server::try_start() {
  std::vector<std::string> command{program("postgres"), "-D", data_file(""),
                                   fmt::format("--port={}", port_)};
  for (const char* setting :
       {"listen_addresses=127.0.0.1", "unix_socket_directories=", "fsync=off",
        "shared_buffers=32MB", "timezone=UTC", "jit=off", "dynamic_shared_memory_type=mmap"}) {
    command.push_back(fmt::format("--{}", setting));
  }
  for (const std::string& setting : settings_) command.push_back("--" + setting);
  running_.emplace(unprivileged(std::move(command), folder_ / "log"));
  const auto accepts = [&] {
    return PQping((connect_string() + " connect_timeout=2").c_str()) == PQPING_OK;
  };
  if (eventually([&] { return running_->has_ended() || accepts(); }, 120) &&
      !running_->has_ended()) {
    return true;
  }
  crash();
  return false;
}

void postgres_server::start() {
  if (!running_ && !eventually([&] { return try_start(); })) {
    fail_with_log("postgres did not start", folder_ / "log");
  }
}

void postgres_server::end_with(int signal) {
  if (!running_) return;
  running_->signal(signal);
  running_->wait();
  running_.reset();
}

void postgres_server::stop() {
  end_with(SIGINT);
}

void postgres_server::crash() {
  end_with(SIGQUIT);
}

void postgres_server::restart() {
  stop();
  start();
}

}  // namespace support
