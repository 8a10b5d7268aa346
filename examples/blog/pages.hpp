#pragma once

#include "model.hpp"

#include <string>

namespace blog {

/// The latest posts, each with its number of comments.
std::string front_page(const model& data);

/// A post with its latest comments.
std::string post_page(const model& data, const post& shown);

}  // namespace blog
