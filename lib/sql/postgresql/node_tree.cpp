#include "sql/postgresql/node_tree.hpp"

#include "base/text.hpp"

#include <utility>
#include <vector>

namespace larder::sql::postgresql {
namespace {

// SQLVALUEFUNCTION lists CURRENT_DATE and the other clocks first, then CURRENT_ROLE and the like.
constexpr Oid first_value_of_session = 9;

/// Takes a bracket or a word from `rest`. A backslash protects the character after it.
std::string_view next_word(std::string_view& rest) {
  constexpr std::string_view ends = "{}() \n\t";
  rest.remove_prefix(std::min(rest.find_first_not_of(" \n\t"), rest.size()));
  std::size_t size = 0;
  while (size < rest.size() && ends.find(rest[size]) == std::string_view::npos) {
    size += rest[size] == '\\' ? 2 : 1;
  }
  const std::string_view word = rest.substr(0, std::max<std::size_t>(size, 1));
  rest.remove_prefix(word.size());
  return word;
}

}  // namespace

void tree_contents::add(std::string_view tree) {
  std::vector<std::string_view> open{""};
  std::string_view previous;
  bool in_operator_list = false;
  for (std::string_view word = next_word(tree); !word.empty(); word = next_word(tree)) {
    const std::string_view field = std::exchange(previous, word);
    if (field == "{") {
      open.push_back(word);
      if (word == "TABLESAMPLECLAUSE") unstable = "it takes a sample of a table";
      if (word == "TABLEFUNC") unstable = "it parses a document's text, which may be 'now'";
      if (word == "ROWMARKCLAUSE") unstable = "it locks rows";
    }
    if (word.starts_with(':')) in_operator_list = word == ":opnos";
    if (word == "}" && open.size() > 1) open.pop_back();
    if (field == ":varattno" && word.starts_with('-')) unstable = "it reads a system column";

    const auto number = base::parse<Oid>(word);
    if (!number) continue;
    if (base::is_one_of(field, {":funcid", ":opfuncid", ":aggfnoid", ":winfnoid"})) {
      functions.insert(*number);
    } else if (field == ":consttype") {
      constant_types.insert(*number);
    } else if (field == ":sortop" || field == ":eqop" || in_operator_list) {
      operators.insert(*number);
    } else if (field == ":resulttype" && open.back() == "COERCETODOMAIN") {
      domains.insert(*number);
    } else if (field == ":resulttype" && open.back() == "COERCEVIAIO") {
      parsed_types.insert(*number);
    } else if (field == ":op" && open.back() == "SQLVALUEFUNCTION" &&
               *number < first_value_of_session) {
      unstable = "it reads the clock";
    }
  }
}

}  // namespace larder::sql::postgresql
