#pragma once

#include "model.hpp"

#include <httplib.h>

namespace blog {

/// `data` must outlive the server's listening.
void add_routes(httplib::Server& server, const model& data);

}  // namespace blog
