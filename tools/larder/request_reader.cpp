#include "request_reader.hpp"

#include <larder/errors.hpp>

namespace tool {
namespace {

std::string_view unindented(std::string_view line) {
  // Files that were joined have a byte-order mark at each seam.
  if (line.starts_with("\xEF\xBB\xBF")) line.remove_prefix(3);
  return line.substr(std::min(line.find_first_not_of(" \t\r"), line.size()));
}

}  // namespace

std::optional<request> request_reader::next() {
  if (format_ == input_format::script) return next_statement();
  const auto line = next_content();
  if (!line) return {};
  const char first = unindented(*line).front();
  if (format_ == input_format::either && first != '{' && first != '[') {
    format_ = input_format::script;
    lines_.put_back();
    return next_statement();
  }
  format_ = input_format::json_lines;
  return parse_request(*line);
}

std::optional<std::string_view> request_reader::next_content() {
  for (;;) {
    line_ = lines_.number() + 1;
    const auto line = lines_.next();
    if (!line) return {};
    const std::string_view text = unindented(*line);
    const bool is_comment =
        text.starts_with('#') || text.starts_with("--") || text.starts_with("//");
    if (!text.empty() && !is_comment) return line;
  }
}

std::optional<request> request_reader::next_statement() {
  for (;;) {
    if (auto whole = statements_.take()) {
      line_ = whole->line;
      return request{std::move(whole->sql)};
    }
    const auto open = statements_.unfinished();
    line_ = open.value_or(lines_.number() + 1);
    if (ended_) {
      if (!open) return {};
      statements_.discard();
      throw larder::usage_error{"the input ends inside a quote, comment or body that starts here"};
    }
    try {
      const auto line = lines_.next();
      ended_ = !line;
      line ? statements_.add(*line, lines_.number(), lines_.has_more_ready())
           : statements_.finish();
    } catch (const larder::error&) {
      ended_ = true;
      statements_.discard();
      throw;
    }
  }
}

}  // namespace tool
