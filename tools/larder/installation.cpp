// `larder install` and `larder uninstall`.

#include "commands.hpp"
#include "sqlite_file.hpp"

#include <larder/errors.hpp>
#include <larder/install.hpp>

#include <nlohmann/json.hpp>

namespace tool {

exit_code run_installation(const target& chosen, installation step, bool only_print) {
  const bool adds = step == installation::install;
  if (only_print) {
    std::string sql;
    if (!is_sqlite(chosen.url)) sql = adds ? larder::install_script() : larder::uninstall_script();
    chosen.json ? print_json({{"sql", sql}}) : write(sql);
    return exit_code::success;
  }
  if (chosen.url.empty()) throw larder::usage_error{"give a URL, or --print"};

  std::string_view result = "nothing to do on SQLite";
  larder::cache_status after;
  if (!is_sqlite(chosen.url)) {
    adds ? larder::install(chosen.url) : larder::uninstall(chosen.url);
    result = adds ? "installed" : "uninstalled";
    if (adds) after = chosen.open().status();  // It skips the tables that other roles own.
  }
  if (chosen.json) {
    auto uncached = nlohmann::ordered_json::array();
    for (const auto& table : after.tables) {
      if (!table.uncached.empty()) uncached.push_back(table.name);
    }
    print_json({{"result", result}, {"uncached", uncached}});
  } else {
    print_line("{}", result);
    print_uncached(after);
  }
  return exit_code::success;
}

}  // namespace tool
