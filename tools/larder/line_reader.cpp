#include "line_reader.hpp"

#include <larder/errors.hpp>

#include <fcntl.h>
#include <fmt/core.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <system_error>
#include <utility>

namespace tool {
namespace {

[[noreturn]] void cannot_read(const std::string& path) {
  throw std::system_error{errno, std::generic_category(),
                          "cannot read " + (path == "-" ? "standard input" : path)};
}

}  // namespace

line_reader::line_reader(const std::string& path)
    : path_{path},
      descriptor_{path == "-" ? STDIN_FILENO : ::open(path.c_str(), O_RDONLY | O_CLOEXEC)} {
  if (descriptor_ < 0) cannot_read(path_);
}

line_reader::~line_reader() {
  if (path_ != "-") close(descriptor_);
}

bool line_reader::read_more() {
  buffer_.erase(0, std::exchange(start_, 0));
  std::array<char, std::size_t{64} << 10U> block;
  ssize_t size = 0;
  while ((size = ::read(descriptor_, block.data(), block.size())) < 0) {
    if (errno != EINTR) cannot_read(path_);
  }
  buffer_.append(block.data(), static_cast<std::size_t>(size));
  bytes_read_ += static_cast<std::uint64_t>(size);
  return size > 0;
}

std::optional<std::string_view> line_reader::next() {
  if (std::exchange(repeat_, false)) return last_;
  for (std::size_t searched = 0;;) {
    const std::size_t end = buffer_.find('\n', start_ + searched);
    const bool is_whole = end != std::string::npos;
    searched = (is_whole ? end : buffer_.size()) - start_;
    if (skipping_ || searched > longest_line) {
      start_ += std::exchange(searched, 0) + (is_whole ? 1 : 0);
      if (!std::exchange(skipping_, !is_whole)) {
        ++number_;
        throw larder::usage_error{
            fmt::format("the line is over the limit of {} MiB", longest_line >> 20U)};
      }
      if (is_whole) continue;
    }
    if (!is_whole && read_more()) continue;
    if (!is_whole && searched == 0) return {};
    const std::string_view line{buffer_.data() + start_, searched};
    // As one line, all after the first comment would be dropped without a word.
    if (number_ == 0 && !is_whole && line.find('\r') < line.size() - 1) {
      throw std::runtime_error{"the input's lines end in CR alone; save it with LF or CRLF"};
    }
    start_ += searched + (is_whole ? 1 : 0);
    return last_ = trimmed(line);
  }
}

std::string_view line_reader::trimmed(std::string_view line) {
  if (++number_ == 1) {
    if (line.starts_with("\xFF\xFE") || line.starts_with("\xFE\xFF")) {
      throw std::runtime_error{"the input is UTF-16 or UTF-32; save it as UTF-8"};
    }
    if (line.starts_with("\xEF\xBB\xBF")) line.remove_prefix(3);
    crlf_ = line.ends_with('\r');
  }
  if (crlf_ && line.ends_with('\r')) line.remove_suffix(1);
  return line;
}

bool line_reader::has_more_ready() const {
  pollfd watched{descriptor_, POLLIN, 0};
  return buffer_.find('\n', start_) != std::string::npos || poll(&watched, 1, 0) > 0;
}

std::optional<double> line_reader::share_read() const {
  struct stat file {};
  if (fstat(descriptor_, &file) != 0 || !S_ISREG(file.st_mode) || file.st_size == 0) return {};
  return static_cast<double>(bytes_read_ - (buffer_.size() - start_)) /
         static_cast<double>(file.st_size);
}

}  // namespace tool
