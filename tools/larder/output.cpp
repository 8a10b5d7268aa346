#include "output.hpp"

#include "display.hpp"
#include "json_values.hpp"

#include <cerrno>
#include <cstdio>
#include <system_error>

namespace tool {
namespace {

void check_written(bool written) {
  if (!written) throw std::system_error{errno, std::generic_category(), "cannot write the output"};
}

}  // namespace

void write(std::string_view text) {
  check_written(text.empty() || std::fwrite(text.data(), text.size(), 1, stdout) == 1);
}

void flush() {
  check_written(std::fflush(stdout) == 0);
}

void spill(std::string& text) {
  if (text.size() < std::size_t{64} << 10U) return;
  write(text);
  text.clear();
}

void print_json(const nlohmann::ordered_json& document) {
  write(dump(document) + '\n');
}

void complain(std::string_view message) {
  std::fflush(stdout);
  std::string shown = "larder: ";
  // PostgreSQL's messages have several lines.
  for (std::size_t end = 0; !message.empty(); message.remove_prefix(end)) {
    end = std::min(message.find('\n'), message.size());
    append_printable(shown, message.substr(0, end));
    shown += '\n';
    if (end < message.size()) ++end;
  }
  std::fputs(shown.c_str(), stderr);
}

}  // namespace tool
