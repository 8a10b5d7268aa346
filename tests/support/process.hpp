#pragma once

#include <sys/types.h>

#include <filesystem>
#include <functional>
#include <string>
#include <vector>

namespace support {

/// A child process. It is killed when this object goes, or when the thread that started it ends.
class process {
 public:
  /// Runs a program found on PATH.
  explicit process(const std::vector<std::string>& command);

  /// Runs `body` in a fork, and exits with what it returns; with 101 if it throws.
  explicit process(const std::function<int()>& body);

  process(const process&) = delete;
  process& operator=(const process&) = delete;
  ~process();

  [[nodiscard]] pid_t id() const { return id_; }
  void signal(int number) const;

  /// Returns once the process has stopped.
  void freeze() const;

  [[nodiscard]] bool has_ended();

  /// The exit status, or 128 plus the signal that ended it.
  int wait();

 private:
  bool reap(int flags);

  pid_t id_ = 0;
  int status_ = -1;
};

/// An empty folder that is removed with all in it.
class scratch_folder {
 public:
  scratch_folder();
  scratch_folder(const scratch_folder&) = delete;
  scratch_folder& operator=(const scratch_folder&) = delete;
  ~scratch_folder();

  [[nodiscard]] std::string operator/(const std::string& name) const { return path_ / name; }

 private:
  std::filesystem::path path_;
};

/// Whether `holds` comes true within `seconds`.
bool eventually(const std::function<bool()>& holds, double seconds = 10);

}  // namespace support
