#include <larder/install.hpp>

#include "sql/engine.hpp"

namespace larder {

void install(std::string_view url) {
  sql::change_installation(url, sql::installation::add);
}

void uninstall(std::string_view url) {
  sql::change_installation(url, sql::installation::remove);
}

std::string install_script() {
  return
#include "postgresql_install.inc"
      ;
}

std::string uninstall_script() {
  return
#include "postgresql_uninstall.inc"
      ;
}

}  // namespace larder
