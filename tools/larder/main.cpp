#include <larder/larder.hpp>

#include "line_protocol.hpp"

#include <CLI/CLI.hpp>

#include <iostream>

int main(int argc, char** argv) try {
  CLI::App app{"A SQL cache that is never stale.", "larder"};
  app.set_version_flag("--version", LARDER_VERSION);
  app.require_subcommand(1);

  std::string url;
  larder::options settings;
  CLI::App& sql = *app.add_subcommand("sql", "Run SQL on one connection, through the cache");
  sql.add_option("URL", url, "The database, such as sqlite3://app.db")->required();
  sql.add_option("--memcached", settings.memcached, "A server")->allow_extra_args(false);
  sql.add_option("--scope", settings.scopes, "A scope, as TABLE.COLUMN")->allow_extra_args(false);
  bool jsonl = false;
  sql.add_flag("--jsonl", jsonl, "One JSON request a line in, one answer a line out")->required();
  CLI11_PARSE(app, argc, argv);

  std::ios::sync_with_stdio(false);
  tool::serve_lines(larder::session{larder::database{url, settings}}, std::cin, std::cout);
} catch (const std::exception& problem) {
  std::cerr << "larder: " << problem.what() << '\n';
  return 1;
}
