#include "sql/sqlite/analyser.hpp"

#include "base/text.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace larder::sql::sqlite {
namespace {

enum explain_column { opcode = 1, p1, p2, p3, p4, p5 };
constexpr std::int64_t main_database = 0;
constexpr std::int64_t temp_database = 1;
constexpr std::int64_t page_is_in_a_register = 0x10;

void bypass(plan& found, std::string reason) {
  if (found.bypass.empty()) found.bypass = std::move(reason);
}

void bypass_database(plan& found, std::int64_t database) {
  bypass(found, database == temp_database ? "it reads a temporary table"
                                          : "it reads an attached database");
}

}  // namespace

plan analyser::analyse(const statement& sql) {
  plan found;
  const catalog::snapshot held{catalog_};
  prepared program{connection_, "EXPLAIN " + sql.text};
  found.writes = sqlite3_stmt_readonly(program.native()) == 0;
  bool names_time_zone = false;
  program.for_each_row({}, [&](const prepared& step) {
    const std::string_view name = step.text(opcode);
    if (name == "OpenRead" || name == "ReopenIdx" || name == "OpenWrite") {
      const bool page_known = (step.integer(p5) & page_is_in_a_register) == 0;
      note_table(found, name == "OpenWrite", step.integer(p3), page_known ? step.integer(p2) : 0);
    } else if (name == "Clear") {
      note_table(found, true, step.integer(p2), step.integer(p1));
    } else if (name == "Transaction" && step.integer(p1) > temp_database) {
      bypass_database(found, step.integer(p1));
    } else if (name == "Function" || name == "PureFunc" || name == "AggStep") {
      note_function(found, step.text(p4));
    } else if (name == "VOpen") {
      note_virtual_table(found, step.text(p4));
    } else if (name == "String8") {
      names_time_zone = names_time_zone || base::is_one_of(step.text(p4), {"localtime", "utc"});
    }
  });
  if (names_time_zone && !found.unstable_words.empty()) {
    bypass(found, "it depends on the process's time zone");
  }
  note_restrictions(found, sql);
  return found;
}

void analyser::note_table(plan& found, bool written, std::int64_t database,
                          std::int64_t root_page) {
  if (database != main_database) return bypass_database(found, database);
  const std::shared_ptr<const table_info> source = catalog_.at_root_page(root_page);
  // The pre-update hook does not report writes to these.
  if (!source || source->name.starts_with("sqlite_")) {
    return bypass(found, "it reads one of SQLite's own tables");
  }
  auto& tables = written ? found.written : found.reads;
  if (std::ranges::find(tables, source) == tables.end()) tables.push_back(source);
}

void analyser::note_function(plan& found, std::string_view signature) {
  if (deterministic_.empty()) {
    // SQLite leaves the flag off its own aggregates, which are deterministic all the same.
    prepared{connection_,
             R"(SELECT lower(name), min(flags & 0x800 <> 0 OR (builtin AND type <> 's'))
                             FROM pragma_function_list GROUP BY 1)"}
        .for_each_row({}, [&](const prepared& row) {
          deterministic_.emplace(row.text(0), row.integer(1) != 0);
        });
  }
  const std::string name = base::lower(signature.substr(0, signature.rfind('(')));
  const auto known = deterministic_.find(name);
  if (known == deterministic_.end() || !known->second) {
    bypass(found, fmt::format("{}() is not deterministic", name));
  }
  // These also read the clock for 'now', which the shim sees as they run.
  if (base::is_one_of(
          name, {"date", "time", "datetime", "julianday", "strftime", "unixepoch", "timediff"})) {
    found.unstable_words = {"localtime", "utc"};
  }
}

// EXPLAIN gives only a virtual table's address, so find the addresses of the two that read nothing.
void analyser::note_virtual_table(plan& found, std::string_view address) {
  bool is_pure = false;
  try {
    prepared{connection_, "EXPLAIN SELECT * FROM json_each('[]'), json_tree('[]')"}.for_each_row(
        {}, [&](const prepared& step) {
          is_pure = is_pure || (step.text(opcode) == "VOpen" && step.text(p4) == address);
        });
  } catch (const soci::soci_error&) {
    is_pure = false;  // A table of the user's has one of those names.
  }
  if (!is_pure) bypass(found, "it reads a virtual table");
  // A view that reads nothing else leaves no trace of its database in the program.
  if (prepared{connection_, "SELECT max(seq) FROM pragma_database_list"}.scalar() > temp_database) {
    bypass(found, "it may read a view of an attached database");
  }
}

void analyser::note_restrictions(plan& found, const statement& sql) {
  if (found.writes || found.reads.size() != 1) return;
  auto plain = as_plain_select(sql, sqlite_rules);
  if (!plain || plain->table != sqlite_rules.fold(found.reads.front()->name)) return;

  // A temporary view can have the name of the table that it reads.
  bool shadowed = false;
  if (sqlite3_db_filename(connection_.native(), "temp") != nullptr) {
    prepared{connection_, "SELECT 1 FROM temp.sqlite_master WHERE name = ?1 COLLATE NOCASE"}
        .for_each_row({plain->table}, [&](const prepared&) { shadowed = true; });
  }
  if (!shadowed) found.restrictions = std::move(plain->restrictions);
}

}  // namespace larder::sql::sqlite
