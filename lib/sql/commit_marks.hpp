#pragma once

#include "base/era.hpp"
#include "sql/changes.hpp"

#include <cstdint>
#include <string_view>

namespace larder::sql {

/// Names the committed state of a database. Marks are compared for equality only.
struct mark {
  /// Moves with every commit for as long as the file stays open in this process. Never zero.
  std::uint64_t quick = 0;

  /// Also tells states apart across a time when nobody had the file open, so others may trust it.
  std::uint64_t lasting = 0;
};

struct mark_sample {
  mark seen{};
  std::uint64_t schema = 0;    ///< A version at least as new as `seen`. Never zero.
  std::string_view problem{};  ///< Why there is no sample, if so. A literal.
};

class commit_listener {
 public:
  /// One of this engine's connections has committed. It still holds the write lock, so calls come
  /// in the order of the commits, in all processes together. Must not use the database.
  virtual void committed(mark before, mark after, const changes& written) noexcept = 0;

  /// The file was closed for a time, so earlier quick marks mean nothing.
  virtual void lost_track() noexcept = 0;

 protected:
  ~commit_listener() = default;
};

/// An engine whose database shows each commit, whoever made it, at almost no cost.
class commit_marks {
 public:
  /// Before any connection is opened.
  virtual void report_to(commit_listener& listener) = 0;

  /// The quick mark now, with no lock. It differs from that of any earlier state once a commit is
  /// visible. In the middle of one it may be any number, so it is good only for comparing with a
  /// sample's. Zero if it cannot be read.
  [[nodiscard]] virtual std::uint64_t peek(const base::pin& held) const noexcept = 0;

  /// A mark that was really committed. May wait briefly for a lock.
  virtual mark_sample sample() = 0;

  /// Whether a commit of this process may be visible and not yet reported.
  [[nodiscard]] virtual bool committing() const noexcept = 0;

 protected:
  ~commit_marks() = default;
};

}  // namespace larder::sql
