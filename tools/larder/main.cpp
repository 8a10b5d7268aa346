// The command line: which command to run, and with what.

#include "answers.hpp"
#include "commands.hpp"
#include "secrets.hpp"

#include <larder/errors.hpp>

#include <CLI/CLI.hpp>

#include <clocale>

namespace tool {
namespace {

constexpr auto exit_codes =
    "Exit codes: 0 success; 1 failure; 2 bad command line; 3 explain found a read that is not\n"
    "cached, or status a server that is down.";

class command_line {
 public:
  command_line() {
    app_.set_version_flag("--version", LARDER_VERSION);
    app_.require_subcommand(0, 1);
    app_.footer(exit_codes);
    add_sql();
    add_inspection();
    add_replay();
    add_installation("install", "Prepare a PostgreSQL database's tables for caching",
                     installation::install);
    add_installation("uninstall", "Remove all that install added", installation::uninstall);
  }

  exit_code run(std::span<char*> arguments) {
    const secrets passwords{arguments};
    chosen_.settings.log = [&](larder::log_level level, std::string_view message) {
      if (verbose_ || level != larder::log_level::info) {
        complain(passwords.hidden_in(std::string{message}));
      }
    };
    const auto fail = [&](exit_code code, const std::string& message) {
      complain(passwords.hidden_in(message));
      if (chosen_.json && std::ferror(stdout) == 0) print_json_error(passwords.hidden_in(message));
      return code;
    };
    try {
      app_.parse(static_cast<int>(arguments.size()), arguments.data());
      if (!command_) return fail(exit_code::bad_usage, "give a command\n" + app_.help());
      const exit_code code = command_();
      flush();
      return code;
    } catch (const CLI::Success& help) {
      app_.exit(help);
      return exit_code::success;
    } catch (const CLI::ExtrasError&) {
      return fail(exit_code::bad_usage, about_extras());
    } catch (const CLI::ParseError& problem) {
      return fail(exit_code::bad_usage, problem.what() + std::string{"; see --help"});
    } catch (const larder::usage_error& problem) {
      return fail(exit_code::bad_usage, problem.what());
    } catch (const std::exception& problem) {
      return fail(exit_code::failure, problem.what());
    }
  }

 private:
  /// Stray words are not repeated, since they may be the pieces of a URL that was not quoted.
  std::string about_extras() const {
    for (const std::string& word : app_.remaining(true)) {
      if (word.starts_with("--") && word.size() > 2) {
        return "there is no option " + word.substr(0, word.find('=')) + "; see --help";
      }
    }
    return app_.get_subcommands().empty()
               ? "there is no such command; see --help"
               : "too many arguments; put quotes around a URL or SQL that has spaces";
  }

  CLI::App& add_command(const char* name, const char* purpose,
                        const std::function<exit_code()>& run) {
    CLI::App& command = *app_.add_subcommand(name, purpose);
    command.callback([this, run] { command_ = run; });
    command.add_option("URL", chosen_.url, "Such as sqlite3://app.db or 'postgresql://dbname=app'")
        ->required();
    command.add_flag("--json", chosen_.json, "Print JSON");
    return command;
  }

  static CLI::Option* add_list(CLI::App& to, const char* name, std::vector<std::string>& items,
                               const char* item, const char* purpose) {
    return to.add_option(name, items, purpose)->allow_extra_args(false)->type_name(item);
  }

  CLI::App& add_cache_command(const char* name, const char* purpose,
                              const std::function<exit_code()>& run) {
    CLI::App& command = add_command(name, purpose, run);
    larder::options& settings = chosen_.settings;
    const char* const identity = "To share a service's cache, give the same as it does";
    add_list(command, "--memcached", settings.memcached, "ADDRESS", "A server")->group(identity);
    add_list(command, "--scope", settings.scopes, "TABLE.COLUMN", "A scope")->group(identity);
    command.add_option("--prefix", settings.prefix, "The start of each key [larder]")
        ->group(identity);
    command.add_option("--local-bytes", settings.local_bytes, "The in-process tier [128MiB]")
        ->transform(CLI::AsSizeValue(false).description(""))
        ->type_name("SIZE");
    command
        .add_option_function<std::uint32_t>(
            "--cache-timeout",
            [&](std::uint32_t wait) { settings.cache_timeout = std::chrono::milliseconds{wait}; },
            "How long to wait for memcached [150]")
        ->type_name("MS");
    command.add_flag("--verbose", verbose_, "Also log new epochs and servers that come into use");
    return command;
  }

  void add_sql() {
    CLI::App& sql = add_cache_command("sql", "Run SQL from a terminal or standard input",
                                      [this] { return run_sql(chosen_, sql_); });
    sql.add_flag("--jsonl", sql_.json_lines,
                 R"(Answer each line like {"sql": "select ?", "params": [1]} with a line of JSON)");
    sql.add_flag("--keep-going", sql_.keep_going, "Go on after a script's statement fails");
  }

  void add_inspection() {
    CLI::App& explain = add_cache_command(
        "explain", "Say what the cache would do with a statement, without running it",
        [this] { return run_explain(chosen_, explain_); });
    explain.add_option("SQL", explain_.sql, "One statement")->required();
    explain.add_option("--params", explain_.parameters, R"(Its parameters, like '[7, "a"]')");

    add_cache_command("status", "Show the servers, the generations, and the ledger or journal",
                      [this] { return run_status(chosen_); });

    CLI::App& drop = add_cache_command("invalidate", "Drop entries in every process",
                                       [this] { return run_invalidate(chosen_, invalidate_); });
    add_list(drop, "--table", invalidate_.tables, "NAME", "All that was read from a table");
    add_list(drop, "--namespace", invalidate_.namespaces, "NAME", "A named namespace");
    drop.add_flag("--all", invalidate_.all, "Everything");
  }

  void add_replay() {
    CLI::App& replay = add_cache_command(
        "replay", "Run a query log on a copy of a SQLite file, and report the hits",
        [this] { return run_replay(chosen_, replay_); });
    replay.add_option("LOG", replay_.log, "A SQL script or JSON lines; - is standard input")
        ->required();
    replay.add_option("--top", replay_.top, "How many statements to list [20]");
    replay.add_flag("--quiet", replay_.quiet, "Show no progress");
  }

  void add_installation(const char* name, const char* purpose, installation step) {
    CLI::App& command = add_command(
        name, purpose, [this, step] { return run_installation(chosen_, step, only_print_); });
    command.get_option("URL")->required(false);
    command.add_flag("--print", only_print_, "Print the SQL, for a migration; needs no URL");
  }

  CLI::App app_{"A SQL cache that is never stale.", "larder"};
  std::function<exit_code()> command_;
  target chosen_;
  sql_arguments sql_;
  explain_arguments explain_;
  invalidate_arguments invalidate_;
  replay_arguments replay_;
  bool only_print_ = false;
  bool verbose_ = false;
};

}  // namespace
}  // namespace tool

int main(int argc, char** argv) try {
  std::setlocale(LC_CTYPE, "C.UTF-8");  // The databases' text is UTF-8, whatever the user's locale.
  return static_cast<int>(tool::command_line{}.run({argv, static_cast<std::size_t>(argc)}));
} catch (const std::exception& problem) {
  std::fprintf(stderr, "larder: %s\n", problem.what());
  return static_cast<int>(tool::exit_code::failure);
}
