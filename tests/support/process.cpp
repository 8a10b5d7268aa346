#include "support/process.hpp"

#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <chrono>
#include <csignal>
#include <cstdio>
#include <iostream>
#include <system_error>
#include <thread>

namespace support {

process::process(const std::vector<std::string>& command)
    : process{std::function<int()>{[&command] {
        std::vector<char*> arguments;
        arguments.reserve(command.size() + 1);
        for (const std::string& each : command)
          arguments.push_back(const_cast<char*>(each.c_str()));
        arguments.push_back(nullptr);
        execvp(arguments.front(), arguments.data());
        std::perror(arguments.front());
        return 127;
      }}} {}

process::process(const std::function<int()>& body) {
  std::fflush(nullptr);
  id_ = fork();
  if (id_ < 0) throw std::system_error{errno, std::generic_category(), "fork"};
  if (id_ > 0) return;
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  // The test runner's handlers would report the child's death as the test's.
  for (const int number : {SIGABRT, SIGSEGV, SIGTERM, SIGINT}) std::signal(number, SIG_DFL);
  int status = 101;
  try {
    status = body();
  } catch (const std::exception& problem) {
    std::cerr << "child failed: " << problem.what() << '\n';
  }
  std::fflush(nullptr);
  _exit(status);
}

process::~process() {
  signal(SIGKILL);
  wait();
}

void process::signal(int number) const {
  if (status_ < 0) kill(id_, number);
}

void process::freeze() const {
  signal(SIGSTOP);
  siginfo_t ignored{};
  waitid(P_PID, static_cast<id_t>(id_), &ignored, WSTOPPED | WEXITED | WNOWAIT);
}

bool process::reap(int flags) {
  int raw = 0;
  if (status_ < 0 && waitpid(id_, &raw, flags) == id_) {
    status_ = WIFEXITED(raw) ? WEXITSTATUS(raw) : 128 + WTERMSIG(raw);
  }
  return status_ >= 0;
}

bool process::has_ended() {
  return reap(WNOHANG);
}

int process::wait() {
  while (!reap(0) && errno == EINTR) {
  }
  return status_;
}

scratch_folder::scratch_folder() {
  std::string pattern = std::filesystem::temp_directory_path() / "larder-XXXXXX";
  if (mkdtemp(pattern.data()) == nullptr) {
    throw std::system_error{errno, std::generic_category(), "mkdtemp"};
  }
  path_ = pattern;
}

scratch_folder::~scratch_folder() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

bool eventually(const std::function<bool()>& holds, double seconds) {
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::duration<double>{seconds};
  while (!holds()) {
    if (std::chrono::steady_clock::now() > deadline) return false;
    std::this_thread::sleep_for(std::chrono::milliseconds{2});
  }
  return true;
}

}  // namespace support
