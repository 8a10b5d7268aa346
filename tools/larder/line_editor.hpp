#pragma once

#include <cstdint>
#include <memory>
#include <string>

struct editline;
struct history;

namespace tool {

/// Reads lines from the terminal with libedit. History is kept in `$LARDER_HISTORY`, or else in
/// `~/.larder_history`.
class line_editor {
 public:
  enum class event : std::uint8_t { line, interrupt, end };

  struct input {
    event what;
    std::string text{};
  };

  line_editor();
  line_editor(const line_editor&) = delete;
  line_editor& operator=(const line_editor&) = delete;
  ~line_editor() = default;

  input read(std::string prompt);

  /// Leaves out an entry that mentions a password.
  void remember(const std::string& entry);

 private:
  static char* prompt_of(editline* editor);

  std::string prompt_;
  std::string history_path_;
  std::unique_ptr<struct history, void (*)(struct history*)> history_;
  std::unique_ptr<editline, void (*)(editline*)> editor_;
};

}  // namespace tool
