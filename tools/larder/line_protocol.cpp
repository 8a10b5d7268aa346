#include "line_protocol.hpp"

#include "json_values.hpp"

#include <nlohmann/json.hpp>

namespace tool {
namespace {

using nlohmann::ordered_json;

ordered_json to_json(const larder::answer& given) {
  constexpr std::array origins{"hit", "miss", "bypass", "write"};
  ordered_json line;
  if (!given.rows.columns().empty()) {
    auto& columns = line["columns"] = ordered_json::array();
    for (const larder::column_info& column : given.rows.columns()) columns.push_back(column.name);
    auto& rows = line["rows"] = ordered_json::array();
    for (const larder::row& row : given.rows) {
      auto& cells = rows.emplace_back(ordered_json::array());
      for (const larder::value& cell : row) cells.push_back(tool::to_json(cell));
    }
  }
  line["cache"] = origins.at(static_cast<std::size_t>(given.cache));
  if (given.cache == larder::origin::bypass) line["reason"] = given.reason;
  if (given.cache == larder::origin::write) line["changed"] = given.changed;
  return line;
}

ordered_json answer_to(const larder::session& connection, const std::string& line) {
  try {
    const auto request = nlohmann::json::parse(line);
    larder::parameters arguments;
    for (const auto& given : request.value("params", nlohmann::json::array())) {
      add_parameter(arguments, given);
    }
    return to_json(connection.run(request.at("sql").get<std::string>(), arguments));
  } catch (const std::exception& problem) {
    return {{"error", problem.what()}};
  }
}

}  // namespace

void serve_lines(const larder::session& connection, std::istream& in, std::ostream& out) {
  for (std::string line; std::getline(in, line);) {
    out << answer_to(connection, line).dump(-1, ' ', false, ordered_json::error_handler_t::replace)
        << std::endl;
  }
}

}  // namespace tool
