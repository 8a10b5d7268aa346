#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace tool {

/// The passwords on a command line, written `password=...` or `://user:...@`. A driver or the
/// argument parser quotes what it cannot make sense of, and in a mistyped URL that may be one.
class secrets {
 public:
  explicit secrets(std::span<char*> arguments);

  /// `message` with `***` for each password, and for each part that a parser could cut from one.
  [[nodiscard]] std::string hidden_in(std::string message) const;

 private:
  void add(std::string_view password);

  std::vector<std::string> parts_;
};

}  // namespace tool
