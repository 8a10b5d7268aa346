#include "pages.hpp"

#include <fmt/core.h>

#include <tuple>

namespace blog {
namespace {

using larder::col;

std::string escaped(std::string_view text) {
  std::string html;
  for (const char letter : text) {
    if (std::string_view{"&<>\"'"}.find(letter) == std::string_view::npos) {
      html += letter;
    } else {
      html += fmt::format("&#{};", int{letter});
    }
  }
  return html;
}

std::string page(std::string_view title, std::string_view content) {
  return fmt::format(R"(<!doctype html>
<html lang="en"><meta charset="utf-8"><title>{0}</title>
<nav><a href="/">Home</a></nav>
<h1>{0}</h1>
{1}</html>
)",
                     escaped(title), content);
}

/// Existing SQL is cached as it is, until either table is written.
std::string latest_posts(const model& data) {
  const auto latest = data.db.query<std::tuple<std::int64_t, std::string, std::int64_t>>(
      "select id, title, (select count(*) from comments where post_id = posts.id) "
      "from posts order by id desc limit 20");
  std::string html;
  for (const auto& [id, title, comments] : latest.all()) {
    html += fmt::format("<li><a href=\"/posts/{}\">{}</a> ({})\n", id, escaped(title), comments);
  }
  return html;
}

/// The fragment depends on what was read to make it, which is this post's scope alone.
std::string comment_list(const model& data, std::int64_t post_id) {
  return data.db.remember(fmt::format("comments:{}", post_id), [&] {
    const auto latest = data.comments.where(col<&comment::post_id> == post_id)
                            .order_by(col<&comment::id>.desc())
                            .limit(100);
    std::string html;
    for (const comment& each : latest.all()) html += fmt::format("<li>{}\n", escaped(each.body));
    return html;
  });
}

}  // namespace

std::string front_page(const model& data) {
  return page("A blog", fmt::format(R"(<ul>
{}</ul>
<form method="post" action="/posts">
<p><label>Title <input name="title" required></label>
<p><label>Text <textarea name="body" required></textarea></label>
<p><button>Post</button>
</form>
)",
                                    latest_posts(data)));
}

std::string post_page(const model& data, const post& shown) {
  return page(shown.title,
              fmt::format(R"(<p>{}</p>
<ul>
{}</ul>
<form method="post" action="/posts/{}/comments">
<p><label>Comment <textarea name="body" required></textarea></label>
<p><button>Add</button>
</form>
)",
                          escaped(shown.body), comment_list(data, shown.id), shown.id));
}

}  // namespace blog
