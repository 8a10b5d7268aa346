#include "target.hpp"

#include "sqlite_file.hpp"

namespace tool {

larder::database target::open_existing() const {
  if (is_sqlite(url)) open_read_only(url);
  return open();
}

}  // namespace tool
