#include "running.hpp"

#include <fcntl.h>
#include <poll.h>
#include <pty.h>
#include <sys/socket.h>
#include <unistd.h>
#include <utmp.h>

#include <array>
#include <fstream>
#include <sstream>

namespace tool_tests {
namespace {

int become_tool(words arguments, words environment) {
  for (std::string& setting : environment) putenv(setting.data());
  std::vector<char*> pointers{const_cast<char*>(LARDER_TOOL)};
  for (std::string& each : arguments) pointers.push_back(each.data());
  pointers.push_back(nullptr);
  execv(LARDER_TOOL, pointers.data());
  return 127;
}

}  // namespace

json outcome::answers() const {
  json all = json::array();
  std::istringstream lines{out};
  for (std::string line; std::getline(lines, line);) all.push_back(json::parse(line));
  return all;
}

outcome run(const words& arguments, const std::string& input, const words& environment) {
  const support::scratch_folder folder;
  std::ofstream{folder / "in"} << input;
  support::process program{[&] {
    dup2(open((folder / "in").c_str(), O_RDONLY), STDIN_FILENO);
    dup2(creat((folder / "out").c_str(), 0600), STDOUT_FILENO);
    dup2(creat((folder / "err").c_str(), 0600), STDERR_FILENO);
    return become_tool(arguments, environment);
  }};
  return {program.wait(), contents_of(folder / "out"), contents_of(folder / "err")};
}

dialogue::dialogue(over kind, const words& arguments, const words& environment) {
  std::array<int, 2> ends{};
  const winsize size{.ws_row = 50, .ws_col = 200, .ws_xpixel = 0, .ws_ypixel = 0};
  if ((kind == over::socket ? socketpair(AF_UNIX, SOCK_STREAM, 0, ends.data())
                            : openpty(&ends.front(), &ends.back(), nullptr, nullptr, &size)) != 0) {
    throw std::system_error{errno, std::generic_category(), "cannot connect to the tool"};
  }
  descriptor_ = ends[0];
  program_.emplace([&] {
    close(ends[0]);
    if (kind == over::terminal) {
      login_tty(ends[1]);
    } else {
      for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) dup2(ends[1], stream);
    }
    return become_tool(arguments, environment);
  });
  close(ends[1]);
}

dialogue::~dialogue() {
  close(descriptor_);
}

void dialogue::send(std::string_view text) const {
  while (!text.empty()) {
    const ssize_t sent = write(descriptor_, text.data(), text.size());
    if (sent < 0) throw std::system_error{errno, std::generic_category(), "write"};
    text.remove_prefix(static_cast<std::size_t>(sent));
  }
}

std::string dialogue::read_through(const std::string& text) {
  while (unread_.find(text) == std::string::npos) {
    pollfd watched{descriptor_, POLLIN, 0};
    std::array<char, 4096> block{};
    const ssize_t size =
        poll(&watched, 1, 30'000) > 0 ? read(descriptor_, block.data(), block.size()) : 0;
    if (size <= 0) throw std::runtime_error{"wanted '" + text + "', and got '" + unread_ + "'"};
    unread_.append(block.data(), static_cast<std::size_t>(size));
  }
  std::string taken = unread_.substr(0, unread_.find(text) + text.size());
  unread_.erase(0, taken.size());
  return taken;
}

std::string sample::values() const {
  return run({"sql", url(), "--json"}, "select group_concat(v, '') from t")
      .document()["rows"][0][0];
}

std::string contents_of(const std::string& path) {
  std::ostringstream all;
  all << std::ifstream{path}.rdbuf();
  return all.str();
}

std::string replaced(std::string text, const std::string& from, const std::string& to) {
  for (auto at = text.find(from); at != std::string::npos; at = text.find(from, at + to.size())) {
    text.replace(at, from.size(), to);
  }
  return text;
}

}  // namespace tool_tests
