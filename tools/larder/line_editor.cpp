#include "line_editor.hpp"

#include <histedit.h>

#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <cstring>
#include <stdexcept>

namespace tool {
namespace {

constexpr int history_size = 1000;

std::string history_path() {
  if (const char* chosen = std::getenv("LARDER_HISTORY")) return chosen;
  const char* home = std::getenv("HOME");
  return home != nullptr ? std::string{home} + "/.larder_history" : "";
}

}  // namespace

line_editor::line_editor()
    : history_path_{history_path()},
      history_{history_init(), history_end},
      editor_{el_init("larder", stdin, stdout, stderr), el_end} {
  if (!history_ || !editor_) throw std::runtime_error{"cannot set up line editing"};
  HistEvent ignored;
  history(history_.get(), &ignored, H_SETSIZE, history_size);
  history(history_.get(), &ignored, H_SETUNIQUE, 1);
  history(history_.get(), &ignored, H_LOAD, history_path_.c_str());
  el_set(editor_.get(), EL_CLIENTDATA, this);
  el_set(editor_.get(), EL_PROMPT, prompt_of);
  el_set(editor_.get(), EL_EDITOR, "emacs");
  el_set(editor_.get(), EL_SIGNAL, 1);
  el_set(editor_.get(), EL_HIST, history, history_.get());
  el_set(editor_.get(), EL_BIND, "^R", "em-inc-search-prev", nullptr);
  el_set(editor_.get(), EL_BIND, "^W", "ed-delete-prev-word", nullptr);
  el_set(editor_.get(), EL_BIND, "^I", "ed-insert", nullptr);
  el_set(editor_.get(), EL_BIND, "\\e[3~", "ed-delete-next-char", nullptr);
  el_source(editor_.get(), nullptr);
}

char* line_editor::prompt_of(editline* editor) {
  void* self = nullptr;
  el_get(editor, EL_CLIENTDATA, &self);
  return static_cast<line_editor*>(self)->prompt_.data();
}

line_editor::input line_editor::read(std::string prompt) {
  prompt_ = std::move(prompt);
  // At the prompt, Ctrl-C only breaks the read. During a statement it ends the program.
  struct sigaction breaking {};
  struct sigaction before {};
  breaking.sa_handler = [](int /*unused*/) {};
  sigaction(SIGINT, &breaking, &before);
  int size = 0;
  const char* line = el_gets(editor_.get(), &size);
  const bool interrupted = size < 0 && errno == EINTR;
  sigaction(SIGINT, &before, nullptr);

  if (line == nullptr) return {interrupted ? event::interrupt : event::end};
  std::string text = line;
  if (text.ends_with('\n')) text.pop_back();
  return {event::line, text};
}

void line_editor::remember(const std::string& entry) {
  if (entry.empty() || strcasestr(entry.c_str(), "password") != nullptr) return;
  HistEvent ignored;
  history(history_.get(), &ignored, H_ENTER, entry.c_str());
  history(history_.get(), &ignored, H_SAVE, history_path_.c_str());
}

}  // namespace tool
