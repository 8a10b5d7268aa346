#pragma once

#include <larder/larder.hpp>

#include <cstdint>
#include <string>

namespace blog {

struct post {
  std::int64_t id{};
  std::string title{};
  std::string body{};
};

constexpr auto mapping(larder::type<post>) {
  return larder::table("posts", larder::key("id", &post::id).generated(),
                       larder::column("title", &post::title), larder::column("body", &post::body));
}

struct comment {
  std::int64_t id{};
  std::int64_t post_id{};
  std::string body{};
};

constexpr auto mapping(larder::type<comment>) {
  return larder::table("comments", larder::key("id", &comment::id).generated(),
                       larder::column("post_id", &comment::post_id),
                       larder::column("body", &comment::body));
}

/// All the blog's data. Every request's thread shares one.
struct model {
  /// Makes the tables if they are missing.
  model(const std::string& url, larder::options settings);

  larder::database db;
  larder::repository<post> posts{db};
  larder::repository<comment> comments{db};
};

}  // namespace blog
