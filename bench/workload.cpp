// A workload with 5% writes: its hit ratio beside the best possible, and its speed.

#include "reads.hpp"
#include "trace.hpp"

#include <fmt/core.h>

#include <chrono>
#include <set>

namespace bench::workload {

using kind = operation::kind;
using clock = std::chrono::steady_clock;

/// Runs operations through one interface, and checks each read against the writes so far.
class player {
 public:
  /// `by_hand` is the least that any cache could do: arrays by id, emptied by the writer itself.
  enum class way { soci, by_hand, repository, sql };

  player(way chosen, store cache, bool scoped) : way_{chosen} {
    larder::options settings;
    if (scoped) settings.scopes = {"posts.user_id"};
    if (chosen == way::soci || chosen == way::by_hand) {
      plain_.emplace(data_);
    } else {
      cache_.emplace(data_, cache, settings);
    }
  }

  void play(const operation& step) {
    const auto slot = static_cast<std::size_t>(step.user_id);
    auto& [age, post_id, likes] = written_[slot];
    const auto check_user = [&, age = age](const user& u) {
      expect(u.id == step.user_id && (age == 0 || u.age == age));
    };
    const auto check_posts = [&, post_id = post_id, likes = likes](const auto& posts) {
      const auto place = static_cast<std::size_t>((post_id + posts_each - 1) % posts_each);
      expect(posts.size() == posts_each && (likes == 0 || posts[place].likes == likes));
    };
    const std::int64_t id = step.user_id;
    if (step.action == kind::write_user) {
      age = ++number_;
      if (way_ == way::by_hand) kept_[slot].one.reset();
      plain_ ? plain_->update_user(id, age) : void(cache_->db.execute(set_age, age, id));
    } else if (step.action == kind::write_post) {
      post_id = step.post_id;
      likes = ++number_;
      if (way_ == way::by_hand) kept_[slot].posts.reset();
      plain_ ? plain_->update_post(post_id, likes)
             : void(cache_->db.execute(set_likes, likes, post_id));
    } else if (way_ == way::soci) {
      step.action == kind::read_user ? check_user(plain_->find(id))
                                     : check_posts(plain_->posts_of(id));
    } else if (way_ == way::by_hand) {
      step.action == kind::read_user
          ? check_user(*keep(
                kept_[slot].one, [&]() -> auto& { return plain_->find(id); }))
          : check_posts(*keep(
                kept_[slot].posts, [&]() -> auto& { return plain_->posts_of(id); }));
    } else if (way_ == way::repository) {
      step.action == kind::read_user
          ? check_user(*cache_->users.find(id))
          : check_posts(cache_->posts.where(larder::col<&post::user_id> == id).all());
    } else {
      step.action == kind::read_user
          ? check_user(cache_->db.query<user>(user_by_id, id).all().front())
          : check_posts(cache_->db.query<post>(posts_of_user, id).all());
    }
  }

  [[nodiscard]] larder::statistics stats() const { return cache_->db.stats(); }

 private:
  struct last_written {
    int age = 0;
    std::int64_t post_id = 0;
    int likes = 0;
  };

  struct kept_by_hand {
    std::shared_ptr<const user> one;
    std::shared_ptr<const std::vector<post>> posts;
  };

  template <class T, class Read>
  static std::shared_ptr<const T> keep(std::shared_ptr<const T>& place, Read read) {
    if (!place) place = std::make_shared<const T>(read());
    return place;
  }

  way way_;
  dataset data_;
  std::optional<uncached> plain_;
  std::optional<cached> cache_;
  std::vector<last_written> written_{user_count + 1};
  std::vector<kept_by_hand> kept_{user_count + 1};
  int number_ = 1000;
};

/// The hits of an unbounded cache that drops exactly what the rules say.
class ideal {
 public:
  explicit ideal(bool scoped) : scoped_{scoped} {}

  bool hits(const operation& step) {
    if (step.action == kind::read_user) return !users_.insert(step.user_id).second;
    if (step.action == kind::read_posts) return !lists_.insert(step.user_id).second;
    (step.action == kind::write_user ? users_ : lists_).erase(step.user_id);
    if (step.action == kind::write_post && !scoped_) lists_.clear();
    return false;
  }

 private:
  bool scoped_;
  std::set<std::int64_t> users_, lists_;
};

void add_hit_ratio(const char* through, player::way way, bool scoped) {
  const std::string label =
      fmt::format("{}, {}", through, scoped ? "with the scope" : "by default");
  const std::string name = "workload/hit ratio, " + label;
  add(name,
      [=](benchmark::State& state) {
        player cache{way, store::in_process, scoped};
        ideal best{scoped};
        trace steps;
        double best_hits = 0;
        const auto play = [&] {
          best_hits = 0;
          for (const operation& step : steps.take(20'000)) {
            cache.play(step);
            best_hits += best.hits(step) ? 1 : 0;
          }
        };
        play();
        const larder::statistics before = cache.stats();
        for ([[maybe_unused]] auto turn : state) play();
        const larder::statistics during = cache.stats() - before;
        const auto reads = static_cast<double>(during.hits + during.misses + during.bypasses);
        state.counters["% hits"] = 100 * static_cast<double>(during.hits) / reads;
        state.counters["points under the ideal"] =
            100 * best_hits / reads - state.counters["% hits"];
      })
      ->Iterations(1)
      ->Repetitions(1);
  counter("Workload: " + label, name, "% hits");
  counter("Workload: " + label, name, "points under the ideal", 1);
}

/// Registers the time of a read and the time of any operation, with the scope, at steady state:
/// every key has been read, and 200,000 operations have run since.
void add_speed(const std::string& name, player::way way, store cache) {
  struct running {
    running(player::way chosen, store kept_in) : through{chosen, kept_in, true} {}

    player through;
    trace steps;
  };
  const auto shared = std::make_shared<std::unique_ptr<running>>();
  for (const bool reads_only : {true, false}) {
    add((reads_only ? "workload/reads, " : "workload/whole, ") + name,
        [=](benchmark::State& state) {
          if (!*shared) {
            *shared = std::make_unique<running>(way, cache);
            for (std::int64_t id = 1; id <= user_count; ++id) {
              (*shared)->through.play({kind::read_user, id, 0});
              (*shared)->through.play({kind::read_posts, id, 0});
            }
            for (const operation& step : (*shared)->steps.take(200'000))
              (*shared)->through.play(step);
          }
          constexpr std::size_t batch = 40'000;
          // Other cases have had the processor's caches since the last repetition.
          for (const operation& step : (*shared)->steps.take(2 * batch))
            (*shared)->through.play(step);
          const auto steps = (*shared)->steps.take(batch);
          while (state.KeepRunningBatch(batch)) {
            clock::duration writing{};
            const auto began = clock::now();
            for (const operation& step : steps) {
              const bool left_out = reads_only && step.action >= kind::write_user;
              if (left_out) writing -= clock::now() - began;
              (*shared)->through.play(step);
              if (left_out) writing += clock::now() - began;
            }
            const std::chrono::duration<double> took = clock::now() - began - writing;
            state.SetIterationTime(took.count() / (reads_only ? 0.95 : 1));
          }
        })
        ->UseManualTime()
        ->Iterations(40'000);
  }
}

const bool registered = [] {
  for (const bool scoped : {false, true}) {
    add_hit_ratio("repository", player::way::repository, scoped);
    add_hit_ratio("raw SQL", player::way::sql, scoped);
  }
  add_speed("soci", player::way::soci, store::in_process);
  add_speed("by hand", player::way::by_hand, store::in_process);
  add_speed("in-process", player::way::repository, store::in_process);
  add_speed("memcached", player::way::repository, store::in_front_of_memcached);
  times_faster("Workload, reads / uncached", "workload/reads, in-process", "workload/reads, soci",
               8);
  times_faster("The same from plain arrays, with no cache logic", "workload/reads, by hand",
               "workload/reads, soci");
  times_faster("Workload, writes included / uncached", "workload/whole, in-process",
               "workload/whole, soci", 2);
  times_faster("The same with memcached behind it", "workload/whole, memcached",
               "workload/whole, soci", 1);
  return true;
}();

}  // namespace bench::workload
