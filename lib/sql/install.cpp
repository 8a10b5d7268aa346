#include <larder/errors.hpp>
#include <larder/install.hpp>

namespace larder {

void install(std::string_view /*url*/) {
  throw usage_error{"this build of larder has no engine named 'postgresql'; it has sqlite3://"};
}

void uninstall(std::string_view url) {
  install(url);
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
