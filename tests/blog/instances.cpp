// Instances of examples/blog, driven over HTTP.

#include "support/world.hpp"

#include <larder/install.hpp>

#include <fcntl.h>
#include <httplib.h>
#include <unistd.h>
#include <catch2/catch.hpp>

#include <fstream>
#include <thread>

namespace instances {

using namespace support;
using Catch::Contains;

class instance {
 public:
  explicit instance(const world& shared, const char* flag = nullptr)
      : program_{[&] { return become_blog(shared, flag); }}, client_{address()} {
    client_.set_read_timeout(60);
  }

  std::string get(const std::string& path, int status = 200) {
    const auto reply = client_.Get(path);
    REQUIRE(reply);
    CHECK(reply->status == status);
    return reply->body;
  }

  int post(const std::string& path, const httplib::Params& form) {
    const auto reply = client_.Post(path, form);
    REQUIRE(reply);
    return reply->status;
  }

  std::uint64_t metric(const std::string& series) {
    const std::string text = get("/metrics");
    return std::stoull(text.substr(text.find('\n' + series + ' ') + series.size() + 2));
  }

  /// How many queries a page took, which must have `text` in it.
  std::uint64_t queries_for(const std::string& path, const std::string& text) {
    const std::uint64_t before = metric("larder_queries_total");
    CHECK_THAT(get(path), Contains(text));
    return metric("larder_queries_total") - before;
  }

  /// Whether the page comes with no query. On PostgreSQL a read bypasses the cache when a busy
  /// machine delays the journal's sample, so this tries a few times.
  bool has_cached(const std::string& path, const std::string& text) {
    const std::uint64_t misses = metric("larder_misses_total");
    return eventually([&] { return queries_for(path, text) == 0; }) &&
           metric("larder_misses_total") == misses;
  }

  void warm(const std::string& path, const std::string& text) {
    REQUIRE(eventually([&] { return queries_for(path, text) == 0; }));
  }

 private:
  int become_blog(const world& shared, const char* flag) const {
    const std::string url = shared.data().url();
    std::vector<const char*> words{EXAMPLE_BLOG, "--port=0", "--cache-timeout=10000", "--database",
                                   url.c_str()};
    for (const auto* server : shared.servers()) {
      words.insert(words.end(), {"--memcached", server->address().c_str()});
    }
    words.insert(words.end(), {flag, nullptr});
    dup2(creat((folder_ / "address").c_str(), 0600), STDOUT_FILENO);
    return execv(EXAMPLE_BLOG, const_cast<char**>(words.data()));
  }

  std::string address() {
    std::string line;
    const auto printed = [&] {
      return std::getline(std::ifstream{folder_ / "address"}, line).good();
    };
    REQUIRE(eventually([&] { return printed() || program_.has_ended(); }, 60));
    REQUIRE(line.starts_with("http://127.0.0.1:"));
    return line;
  }

  scratch_folder folder_;
  process program_;
  httplib::Client client_;
};

/// One server is enough here, on each engine.
std::vector<setup> setups() {
  std::vector<setup> chosen = shared_setups();
  std::erase_if(chosen, [](const setup& each) { return each.cache != store::memcached; });
  return chosen;
}

TEST_CASE("two instances share entries, and each sees the other's writes at once") {
  const world shared{GENERATE(from_range(setups()))};
  INFO(shared.is);
  larder::uninstall(shared.data().url());  // The blog must prepare a fresh database by itself.
  instance first{shared};
  instance second{shared};
  first.get("/posts/1", 404);
  REQUIRE(second.post("/posts", {{"title", "One"}, {"body", "first"}}) == 303);
  REQUIRE(second.post("/posts", {{"title", "Two"}, {"body", "second"}}) == 303);

  CHECK(first.queries_for("/posts/1", "first") == 2);
  for (const char* path : {"/", "/posts/1", "/posts/2"}) {
    first.warm(path, "<h1>");
    CHECK(second.has_cached(path, "<h1>"));
  }
  CHECK(second.metric(R"(larder_hits_total{tier="shared"})") >= 5);

  REQUIRE(first.post("/posts/1/comments", {{"body", "well said"}}) == 303);
  CHECK(second.queries_for("/posts/1", "well said") >= 1);
  CHECK(second.queries_for("/", "One</a> (1)") == 1);
  CHECK(second.has_cached("/posts/2", "second"));

  REQUIRE(second.post("/posts/2", {{"title", "Two"}, {"body", "edited"}}) == 303);
  CHECK(first.queries_for("/posts/2", "edited") >= 1);

  shared.data().outside("update comments set body = 'moderated'");
  if (!shared.is.is_sqlite()) std::this_thread::sleep_for(std::chrono::milliseconds{100});
  CHECK_THAT(first.get("/posts/1"), Contains("moderated"));
  CHECK_THAT(second.get("/posts/1"), Contains("moderated"));
}

TEST_CASE("with no server, users' text stays text and bad forms store nothing") {
  const world alone{{engine::sqlite_wal, store::in_process}};
  instance blog{alone};
  const std::string text = "<b>\"é' & {}";
  const std::string shown = "&#60;b&#62;&#34;é&#39; &#38; {}";
  REQUIRE(blog.post("/posts", {{"title", text}, {"body", text}}) == 303);
  REQUIRE(blog.post("/posts/1/comments", {{"body", text}}) == 303);
  for (const char* path : {"/", "/posts/1"}) {
    CHECK_THAT(blog.get(path), Contains(shown) && !Contains("<b>"));
    CHECK(blog.queries_for(path, shown) == 0);
  }

  CHECK(blog.post("/posts", {{"title", "no body"}}) == 400);
  CHECK(blog.post("/posts/1/comments", {{"body", "\xff"}}) == 400);
  CHECK(blog.post("/posts/1/comments", {{"body", std::string(9000, 'x')}}) == 413);
  CHECK(blog.post("/posts/2/comments", {{"body", "lost"}}) == 404);
  blog.get("/posts/99999999999999999999", 404);
  CHECK(blog.queries_for("/", "</a> (1)") == 0);

  instance uncached{alone, "--no-cache"};
  for (int i = 0; i < 2; ++i) CHECK(uncached.queries_for("/posts/1", shown) == 2);
}

}  // namespace instances
