#pragma once

#include <larder/database.hpp>
#include <larder/options.hpp>

#include <string>
#include <string_view>

namespace tool {

bool is_sqlite(std::string_view url);

/// Never creates or changes the file.
larder::database open_read_only(std::string_view url, larder::options settings = {});

/// A copy of a SQLite database as of one commit, those in its WAL included, with its own cache. It
/// is made in the folder for temporary files, and removed with this object or on SIGINT, SIGTERM,
/// SIGHUP or SIGPIPE. Its connections cannot attach other files. One at a time.
class scratch_copy {
 public:
  scratch_copy(std::string_view url, larder::options settings);

  [[nodiscard]] const larder::database& db() const { return db_; }

 private:
  struct folder {
    folder();
    folder(const folder&) = delete;
    folder& operator=(const folder&) = delete;
    ~folder();

    std::string file;
  };

  folder folder_;
  larder::database db_;
};

}  // namespace tool
