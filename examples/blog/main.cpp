// A small blog. It has no accounts, so it listens on loopback only.

#include "routes.hpp"

#include <fmt/core.h>
#include <CLI/CLI.hpp>

#include <clocale>

namespace {

/// Returns the port, or a negative number. Port 0 takes a free one.
int bind_loopback(httplib::Server& server, int port) {
  // The default, SO_REUSEPORT, would let a second instance share the port without a word.
  server.set_socket_options([](int socket) {
    const int on = 1;
    setsockopt(socket, SOL_SOCKET, SO_REUSEADDR, &on, sizeof on);
  });
  if (port == 0) return server.bind_to_any_port("127.0.0.1");
  return server.bind_to_port("127.0.0.1", port) ? port : -1;
}

}  // namespace

int main(int argc, char** argv) try {
  std::string url = "sqlite3://blog.db";
  larder::options settings;
  std::uint16_t port = 8080;
  unsigned timeout = 150;
  bool uncached = false;
  CLI::App app{"A small blog on larder."};
  app.add_option("--database", url, "A sqlite3:// or postgresql:// URL")->capture_default_str();
  app.add_option("--memcached", settings.memcached, "Servers that instances share");
  app.add_option("--cache-timeout", timeout, "For memcached, in ms")->capture_default_str();
  app.add_option("--port", port, "On 127.0.0.1; 0 takes a free one")->capture_default_str();
  app.add_flag("--no-cache", uncached, "Send every read to the database");
  CLI11_PARSE(app, argc, argv);

  std::setlocale(LC_CTYPE, "C.UTF-8");  // Forms are checked against it.
  settings.cache_timeout = std::chrono::milliseconds{timeout};
  settings.log = [](larder::log_level, std::string_view line) {
    fmt::print(stderr, "larder: {}\n", line);
  };
  const blog::model data{url, settings};
  data.db.set_caching(!uncached);

  httplib::Server server;
  server.set_tcp_nodelay(true).set_keep_alive_max_count(10'000).set_payload_max_length(8192);
  blog::add_routes(server, data);
  const int bound = bind_loopback(server, port);
  if (bound < 0) throw std::runtime_error{fmt::format("cannot listen on port {}", port)};
  fmt::print("http://127.0.0.1:{}\n", bound);
  std::fflush(stdout);
  return server.listen_after_bind() ? 0 : 1;
} catch (const std::exception& problem) {
  std::fprintf(stderr, "blog: %s\n", problem.what());
  return 1;
}
