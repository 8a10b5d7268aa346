#include "statement_buffer.hpp"

#include <algorithm>

namespace tool {

void statement_buffer::add(std::string_view line, std::size_t number, bool more_is_ready) {
  if (text_.empty()) first_line_ = number;
  text_.append(line).append(1, '\n');
  may_have_end_ = may_have_end_ || line.find_first_of(";/") != std::string_view::npos;
  if (text_.size() >= 2 * scanned_ || (may_have_end_ && !more_is_ready)) cut();
}

void statement_buffer::finish() {
  cut();
  if (text_.empty()) return;
  text_ += ';';
  cut();
}

void statement_buffer::cut() {
  larder::script parts;
  try {
    parts = db_.split(text_);
  } catch (...) {
    discard();
    throw;
  }
  std::size_t used = 0;
  const auto advance = [&](std::size_t to) {
    first_line_ +=
        static_cast<std::size_t>(std::count(text_.data() + used, text_.data() + to, '\n'));
    used = to;
  };
  for (const std::string_view& sql : parts.statements) {
    advance(static_cast<std::size_t>(sql.data() - text_.data()));
    // What is open may be a comment after the last statement, in place of that statement.
    const std::size_t after = text_.find_first_not_of(" \t\r\n", used + sql.size());
    const bool has_semicolon = after != std::string::npos && text_[after] == ';';
    if (!parts.complete && &sql == &parts.statements.back() && !has_semicolon) break;
    whole_.push_back({std::string{sql}, first_line_});
    advance(has_semicolon ? after + 1 : used + sql.size());
  }
  if (!parts.complete) advance(std::min(text_.find_first_not_of(" \t\r\n", used), text_.size()));
  text_.erase(0, parts.complete ? text_.size() : used);
  scanned_ = text_.size();
  may_have_end_ = false;
}

std::optional<statement_buffer::statement> statement_buffer::take() {
  if (whole_.empty()) return {};
  statement first = std::move(whole_.front());
  whole_.pop_front();
  return first;
}

std::optional<std::size_t> statement_buffer::unfinished() const {
  return text_.empty() ? std::nullopt : std::optional{first_line_};
}

void statement_buffer::discard() {
  text_.clear();
  scanned_ = 0;
  whole_.clear();
}

}  // namespace tool
