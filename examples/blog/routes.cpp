#include "routes.hpp"

#include <larder/prometheus.hpp>

#include "pages.hpp"

#include <fmt/core.h>

#include <cstdlib>

namespace blog {
namespace {

using httplib::Request;
using httplib::Response;

constexpr auto html_type = "text/html; charset=utf-8";

struct refusal : std::runtime_error {
  refusal(int code, const std::string& why) : runtime_error{why}, status{code} {}
  int status;
};

std::string field(const Request& request, const char* name) {
  std::string text = request.get_param_value(name);
  if (text.empty()) throw refusal{400, fmt::format("{} is missing", name)};
  if (text.find('\0') != std::string::npos ||
      std::mbstowcs(nullptr, text.c_str(), 0) > text.size()) {
    throw refusal{400, fmt::format("{} is not UTF-8 text", name)};
  }
  return text;
}

std::shared_ptr<const post> post_in_path(const model& data, const Request& request) {
  auto found = data.posts.find(std::stoll(request.matches[1]));
  if (!found) throw refusal{404, "there is no such post"};
  return found;
}

void redirect_to(Response& response, const post& shown) {
  response.set_redirect(fmt::format("/posts/{}", shown.id), 303);
}

void answer_failure(const Request& /*unused*/, Response& response, std::exception_ptr thrown) {
  try {
    std::rethrow_exception(std::move(thrown));
  } catch (const refusal& refused) {
    response.status = refused.status;
    response.set_content(fmt::format("{}\n", refused.what()), "text/plain");
  } catch (const std::exception& problem) {
    response.status = 500;
    fmt::print(stderr, "blog: {}\n", problem.what());
  }
}

}  // namespace

void add_routes(httplib::Server& server, const model& data) {
  const std::string one_post = R"(/posts/(\d{1,18}))";

  server.Get("/", [&](const Request&, Response& response) {
    response.set_content(front_page(data), html_type);
  });
  server.Get(one_post, [&](const Request& request, Response& response) {
    response.set_content(post_page(data, *post_in_path(data, request)), html_type);
  });
  server.Get("/metrics", [&](const Request&, Response& response) {
    response.set_content(larder::to_prometheus(data.db.stats()), larder::prometheus_content_type);
  });

  // No write says what to invalidate.
  server.Post("/posts", [&](const Request& request, Response& response) {
    const post fresh{.title = field(request, "title"), .body = field(request, "body")};
    redirect_to(response, data.posts.insert(fresh));
  });
  server.Post(one_post, [&](const Request& request, Response& response) {
    const post edited{post_in_path(data, request)->id, field(request, "title"),
                      field(request, "body")};
    data.posts.update(edited);
    redirect_to(response, edited);
  });
  server.Post(one_post + "/comments", [&](const Request& request, Response& response) {
    const auto parent = post_in_path(data, request);
    data.comments.insert({.post_id = parent->id, .body = field(request, "body")});
    redirect_to(response, *parent);
  });

  server.set_exception_handler(answer_failure);
}

}  // namespace blog
