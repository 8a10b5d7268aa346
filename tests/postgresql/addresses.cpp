#include "sql/postgresql/address.hpp"
#include "stage.hpp"

namespace postgresql::addresses {

TEST_CASE("a password that spills into the host, the port or the database is refused unseen") {
  for (const char* rest :
       {"u:a@hunter2@127.0.0.1/d", "u:hunter2/x@127.0.0.1/d", "u:1/hunter2@127.0.0.1/d"}) {
    CHECK_THROWS_WITH(larder::sql::postgresql::connect_string(rest),
                      Contains("percent-encoded") && !Contains("hunter2"));
  }
}

}  // namespace postgresql::addresses
