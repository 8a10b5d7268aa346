#include "support/memcached_server.hpp"

#include "support/socket.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <sstream>
#include <stdexcept>

namespace support {
namespace {

std::string percent_decoded(std::string_view text) {
  std::string plain;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const bool escaped = text[i] == '%';
    plain += escaped ? static_cast<char>(std::stoi(std::string{text.substr(i + 1, 2)}, nullptr, 16))
                     : text[i];
    if (escaped) i += 2;
  }
  return plain;
}

}  // namespace

memcached_server::memcached_server(std::vector<std::string> flags, transport kind)
    : flags_{std::move(flags)} {
  // Another process can take a free port before the server does.
  for (int attempt = 0; attempt < 5; ++attempt) {
    address_ =
        kind == transport::tcp ? fmt::format("127.0.0.1:{}", free_port()) : folder_ / "socket";
    if (try_start()) return;
  }
  throw std::runtime_error{"memcached did not start; is it installed?"};
}

bool memcached_server::try_start() {
  std::vector<std::string> command{"memcached", "-U", "0", "-t", "1", "-m", "256"};
  command.insert(command.end(), {address_.starts_with('/') ? "-s" : "-l", address_});
  if (geteuid() == 0) command.insert(command.end(), {"-u", "root"});
  command.insert(command.end(), flags_.begin(), flags_.end());
  running_.emplace(command);
  return eventually([&] { return running_->has_ended() || socket::connect_to(address_); }) &&
         !running_->has_ended();
}

void memcached_server::start() {
  if (!eventually([&] { return try_start(); }))
    throw std::runtime_error{"memcached did not restart"};
}

void memcached_server::restart() {
  stop();
  start();
}

void memcached_server::thaw() const {
  running_->signal(SIGCONT);
}

std::string memcached_server::ask(std::string_view command, std::string_view end) const {
  const socket connection = socket::connect_to(address_);
  if (!connection.send(fmt::format("{}\r\n", command)))
    throw std::runtime_error{"memcached is down"};
  std::string reply;
  while (!reply.ends_with(end) && !reply.starts_with("BUSY")) {
    const std::string more = connection.receive();
    if (more.empty()) throw std::runtime_error{"memcached hung up"};
    reply += more;
  }
  return reply;
}

void memcached_server::set(const std::string& key, const std::string& value) const {
  ask(fmt::format("set {} 0 0 {}\r\n{}", key, value.size(), value));
}

std::optional<std::string> memcached_server::get(const std::string& key) const {
  const std::string reply = ask("get " + key, "END\r\n");
  if (!reply.starts_with("VALUE")) return {};
  const std::size_t start = reply.find("\r\n") + 2;
  return reply.substr(start, reply.size() - start - std::string_view{"\r\nEND\r\n"}.size());
}

std::vector<std::string> memcached_server::keys(std::string_view part) const {
  // By hash table, since a walk of the LRU lists misses items that move meanwhile.
  std::string dump;
  eventually(
      [&] { return !(dump = ask("lru_crawler metadump hash", "END\r\n")).starts_with("BUSY"); });
  std::vector<std::string> found;
  std::istringstream words{dump};
  for (std::string word; words >> word;) {
    if (!word.starts_with("key=")) continue;
    std::string key = percent_decoded(word.substr(4));
    if (key.find(part) != std::string::npos) found.push_back(std::move(key));
  }
  std::ranges::sort(found);
  return found;
}

std::uint64_t memcached_server::figure(const std::string& name) const {
  const std::string all = ask("stats", "END\r\n");
  const std::string label = fmt::format("STAT {} ", name);
  return std::stoull(all.substr(all.find(label) + label.size()));
}

}  // namespace support
