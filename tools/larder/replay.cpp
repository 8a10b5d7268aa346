// `larder replay`: what the cache would do with a query log.

#include "commands.hpp"
#include "display.hpp"
#include "report.hpp"
#include "request_reader.hpp"
#include "sqlite_file.hpp"

#include <larder/errors.hpp>

#include <unistd.h>
#include <nlohmann/json.hpp>

#include <chrono>

namespace tool {
namespace {

using namespace std::chrono_literals;
using std::chrono::steady_clock;

constexpr std::size_t most_errors_shown = 10;

/// On a terminal, one line of standard error that is rewritten. Elsewhere, a line now and then.
class progress {
 public:
  explicit progress(bool quiet) : quiet_{quiet} {}

  void update(std::size_t requests, const line_reader& lines) {
    if (quiet_ || steady_clock::now() < due_) return;
    due_ = steady_clock::now() + (on_terminal_ ? 200ms : 5s);
    std::string text = "replayed " + counted(requests, "request");
    if (const auto share = lines.share_read()) text += fmt::format(" ({:.0f}%)", *share * 100);
    clear();
    std::fputs((on_terminal_ ? text : text + '\n').c_str(), stderr);
  }

  void clear() const {
    if (on_terminal_ && !quiet_) std::fputs("\r\x1b[K", stderr);
  }

 private:
  bool quiet_;
  bool on_terminal_ = isatty(STDERR_FILENO) != 0;
  steady_clock::time_point due_ = steady_clock::now() + 1s;
};

struct replayed {
  std::size_t requests = 0;
  std::size_t failed = 0;
  std::vector<std::pair<std::size_t, std::string>> first_errors;  ///< By line.
  std::chrono::nanoseconds took{};
};

replayed run_log(const larder::database& db, line_reader& lines, bool quiet) {
  const larder::session connection{db};
  request_reader requests{lines, db, input_format::either};
  progress shown{quiet};
  replayed done;
  const auto began = steady_clock::now();
  for (;; shown.update(++done.requests, lines)) {
    try {
      const auto asked = requests.next();
      if (!asked) break;
      connection.run(asked->sql, asked->arguments);
    } catch (const soci::soci_error& problem) {
      if (++done.failed <= most_errors_shown) {
        done.first_errors.emplace_back(requests.line(), problem.what());
      }
    }
  }
  shown.clear();
  done.took = steady_clock::now() - began;
  return done;
}

void print_replay_json(const replayed& done, const larder::statistics& all) {
  nlohmann::ordered_json document;
  document["requests"] = done.requests;
  document["failed"] = done.failed;
  document["seconds"] = std::chrono::duration<double>{done.took}.count();
  add_report(document, all);
  auto& errors = document["errors"] = nlohmann::ordered_json::array();
  for (const auto& [line, message] : done.first_errors) {
    errors.push_back({{"line", line}, {"error", message}});
  }
  print_json(document);
}

}  // namespace

exit_code run_replay(const target& chosen, const replay_arguments& given) {
  line_reader lines{given.log};
  const scratch_copy copy{chosen.url, chosen.settings};
  const replayed done = run_log(copy.db(), lines, given.quiet);
  if (done.requests == 0) throw std::runtime_error{"the log holds no requests"};

  if (chosen.json) {
    print_replay_json(done, copy.db().stats());
  } else {
    print_field("replayed", fmt::format("{} in {}; {} failed", counted(done.requests, "request"),
                                        readable(done.took), done.failed));
    print_report(copy.db().stats(), given.top);
    for (const auto& [line, message] : done.first_errors) {
      complain(fmt::format("line {}: {}", line, message));
    }
  }
  return done.failed == 0 ? exit_code::success : exit_code::failure;
}

}  // namespace tool
