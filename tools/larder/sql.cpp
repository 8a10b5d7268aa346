// `larder sql`: the line protocol, scripts, and the shell for a person.

#include "answers.hpp"
#include "commands.hpp"
#include "display.hpp"
#include "line_editor.hpp"
#include "report.hpp"
#include "request_reader.hpp"

#include <larder/errors.hpp>

#include <unistd.h>

#include <chrono>

namespace tool {
namespace {

constexpr std::string_view shell_help =
    "End each statement with a semicolon. Ctrl-C drops what you are typing.\n"
    "  .stats   hits and misses of each statement so far\n"
    "  .help    this text\n"
    "  .quit    leave, as Ctrl-D does\n";

void run_and_print(const larder::session& connection, const request& asked, bool json) {
  const auto began = std::chrono::steady_clock::now();
  const larder::answer given = connection.run(asked.sql, asked.arguments);
  json ? print_json_answer(given) : print_answer(given, std::chrono::steady_clock::now() - began);
}

/// Returns whether every request succeeded.
bool run_input(const larder::database& db, const larder::session& connection, bool json,
               const sql_arguments& given) {
  line_reader lines{"-"};
  request_reader requests{lines, db,
                          given.json_lines ? input_format::json_lines : input_format::script};
  bool all_ran = true;
  while (all_ran || given.keep_going || given.json_lines) {
    try {
      const auto asked = requests.next();
      if (!asked) break;
      run_and_print(connection, *asked, json);
    } catch (const soci::soci_error& problem) {
      all_ran = false;
      const std::string message = given.json_lines
                                      ? problem.what()
                                      : fmt::format("line {}: {}", requests.line(), problem.what());
      json ? print_json_error(message) : complain(message);
    }
    flush();
  }
  return all_ran;
}

/// Returns false to leave.
bool run_shell_command(const larder::database& db, std::string_view command) {
  command = command.substr(0, command.find_last_not_of("; \t") + 1);
  if (command == ".quit" || command == ".exit" || command == "\\q") return false;
  if (command == ".stats") {
    print_report(db.stats(), replay_arguments{}.top);
  } else if (command == ".help") {
    write(shell_help);
  } else {
    complain("there is no such command; try .help");
  }
  return true;
}

void converse(const larder::database& db, const larder::session& connection, bool json) {
  line_editor editor;
  statement_buffer typed{db};
  std::string entry;
  write("Type SQL, or .help.\n");
  for (bool goes_on = true; goes_on;) {
    flush();
    const char* const prompt = connection.in_transaction() ? "larder*> " : "larder> ";
    const auto [what, line] = editor.read(typed.unfinished() ? "   ...> " : prompt);
    entry = typed.unfinished() ? entry.append(1, '\n').append(line) : line;
    try {
      if (what != line_editor::event::line) {
        write("\n");
        typed.discard();
        goes_on = what == line_editor::event::interrupt;
      } else if (!typed.unfinished() && (line.starts_with('.') || line.starts_with('\\'))) {
        goes_on = run_shell_command(db, line);
      } else {
        typed.add(line, 0, false);
        if (!typed.unfinished()) editor.remember(entry);
        while (auto whole = typed.take()) run_and_print(connection, {std::move(whole->sql)}, json);
      }
    } catch (const soci::soci_error& problem) {
      typed.discard();
      complain(problem.what());
    }
  }
}

}  // namespace

exit_code run_sql(const target& chosen, const sql_arguments& given) {
  const larder::database db = chosen.open();
  const larder::session connection{db};
  if (given.json_lines) {
    run_input(db, connection, true, given);  // Each failure had its answer.
    return exit_code::success;
  }
  bool succeeded = true;
  if (isatty(STDIN_FILENO) != 0) {
    converse(db, connection, chosen.json);
  } else {
    succeeded = run_input(db, connection, chosen.json, given);
  }
  if (connection.in_transaction()) {
    complain("the open transaction was rolled back");
    succeeded = false;
  }
  return succeeded ? exit_code::success : exit_code::failure;
}

}  // namespace tool
