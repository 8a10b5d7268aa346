#include "soci_backend/parsed_query.hpp"

#include "base/hash.hpp"
#include "sql/lexer.hpp"

#include <fmt/core.h>

#include <unordered_map>

namespace larder::soci_backend {
namespace {

/// Gives each placeholder its parameter, counted from one.
class parameter_counter {
 public:
  parameter_counter(const flavour& habits, std::vector<std::string>& parameters)
      : habits_{habits}, parameters_{parameters} {}

  std::size_t number_of(std::string_view placeholder) {
    const auto written = base::parse<std::size_t>(placeholder.substr(1));
    std::size_t number = parameters_.size() + 1;
    if (written && placeholder.front() == sigil()) {
      number = *written;
    } else if (placeholder != "?" && !habits_.binds_by_occurrence) {
      number = numbers_.try_emplace(placeholder, number).first->second;
    }
    if (number == 0 || number > most_parameters) {
      throw usage_error{fmt::format("the placeholder {} is not among the first {}",
                                    base::excerpt(placeholder), most_parameters)};
    }
    if (number > parameters_.size()) parameters_.resize(number);
    if (parameters_[number - 1].empty()) parameters_[number - 1] = placeholder;
    return number;
  }

  /// What comes before the number in the engine's own numbered placeholders.
  [[nodiscard]] char sigil() const { return habits_.binds_by_occurrence ? '$' : '?'; }

 private:
  static constexpr std::size_t most_parameters = 250'000;

  const flavour& habits_;
  std::vector<std::string>& parameters_;
  std::unordered_map<std::string_view, std::size_t> numbers_;
};

}  // namespace

parsed_query::parsed_query(core::context& database, const flavour& habits,
                           std::string_view source) {
  const sql::dialect& rules = database.engine->rules();
  parameter_counter counter{habits, parameters};
  sql::lexer tokens{source, rules};
  std::size_t copied = 0;
  bool all_named = true;
  bool all_bare = true;
  for (auto next = tokens.next(); next.kind != sql::token_kind::end; next = tokens.next()) {
    if (next.kind != sql::token_kind::placeholder) continue;
    all_named = all_named && next.text.front() == ':';
    all_bare = all_bare && next.text == "?";
    const auto offset = static_cast<std::size_t>(next.text.data() - source.data());
    text += source.substr(copied, offset - copied);
    text += counter.sigil() + std::to_string(counter.number_of(next.text));
    copied = offset + next.text.size();
  }
  // SQLite names a column after its expression, so the text is left alone where it can be.
  if (!habits.binds_by_occurrence && (all_named || all_bare)) {
    text = source;
  } else {
    text += source.substr(copied);
  }
  known = database.known.single(text);
  is_blank = !known && sql::split(text, rules).statements.empty();
  if (!is_select()) return;
  const auto whole = base::sha256({text});
  digest = {whole[0], whole[1]};
}

}  // namespace larder::soci_backend
