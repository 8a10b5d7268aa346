#include "torture/worker.hpp"

#include "torture/client.hpp"

#include <fmt/core.h>
#include <soci/session.h>

#include <csignal>
#include <ctime>
#include <thread>

namespace torture {
namespace {

using namespace std::chrono_literals;

/// Has the kernel kill this process at whatever instruction it has reached by then.
void die_after(std::chrono::nanoseconds delay) {
  sigevent event{};
  event.sigev_notify = SIGEV_SIGNAL;
  event.sigev_signo = SIGKILL;
  const itimerspec once{{}, {delay / 1s, (delay % 1s).count() + 1}};
  timer_t timer{};
  if (timer_create(CLOCK_MONOTONIC, &event, &timer) != 0 ||
      timer_settime(timer, 0, &once, nullptr) != 0) {
    std::raise(SIGKILL);
  }
}

/// The checker must know of every outage, and a busy machine makes some of its own.
void note_outages(board& shared, const worker_settings& settings, std::string_view message) {
  for (std::size_t server = 0; server < settings.memcached.size(); ++server) {
    const auto says = [&](std::string_view what) {
      return message.starts_with(fmt::format("memcached {} {}", settings.memcached[server], what));
    };
    if (!says("is left out") && !says("is in use")) continue;
    shared.cache_outage.note();
    auto& missing = shared.workers.at(settings.index).missing_servers;
    says("is in use") ? missing &= ~(1U << server) : missing |= 1U << server;
  }
}

larder::options options_for(board& shared, const worker_settings& settings) {
  larder::options chosen{.memcached = settings.memcached, .scopes = {"items.owner"}};
  if (!settings.has_local_tier) chosen.local_bytes = 0;
  chosen.busy_timeout = 60s;
  chosen.fill_timeout = 100ms;  // Fillers are killed often, and others wait this long for each.
  chosen.log = [&](larder::log_level, std::string_view message) {
    note_outages(shared, settings, message);
  };
  if (settings.url.starts_with("sqlite3")) {
    // Processes are killed here, not the machine.
    chosen.on_connect = [](soci::session& plain) { plain << "PRAGMA synchronous=OFF"; };
  }
  return chosen;
}

/// Only the database's own outage excuses an error.
template <class Action>
void attempt(board& shared, Action action) {
  const auto began = clock::now();
  try {
    action();
  } catch (const soci::soci_error& problem) {
    if (!shared.database_outage.since(began - 2s)) {
      shared.fail(shared.other_failures, fmt::format("a call threw: {}", problem.what()));
    }
    ++shared.errors_in_outage;
    std::this_thread::sleep_for(5ms);
  }
}

void read_and_write(client self, std::atomic<order>& orders, std::size_t reads_per_write) {
  std::chrono::nanoseconds write_time = 1ms;
  const auto step = [&](order given) {
    if (given == order::change_schema) return change_schema(self);
    if (given == order::die_filling) self.dies_filling = true;
    if (given == order::die_writing) {
      die_after(write_time * static_cast<int>(self.luck.below(100)) / 100);
      for (;;) write_something(self);
    }
    if (!self.luck.one_in(reads_per_write)) return read_something(self);
    const auto began = clock::now();
    write_something(self);
    write_time = (3 * write_time + (clock::now() - began)) / 4;
  };
  for (order given = orders; given != order::stop; given = orders) {
    if (given != order::none && !orders.compare_exchange_strong(given, order::none)) continue;
    attempt(self.shared, [&] { step(given); });
  }
}

void add_counts(cache_counts& total, const larder::statistics& more) {
  total.local_hits += more.local_hits;
  total.shared_hits += more.shared_hits;
  total.misses += more.misses;
  total.bypasses += more.bypasses;
  total.epochs += more.epochs;
}

}  // namespace

std::vector<std::string> worker_settings::command() const {
  std::vector<std::string> words{"/proc/self/exe",
                                 "--worker",
                                 board_path,
                                 url,
                                 std::to_string(index),
                                 std::to_string(seed),
                                 has_local_tier ? "on" : "off"};
  words.insert(words.end(), memcached.begin(), memcached.end());
  return words;
}

worker_settings worker_settings::parse(const std::vector<std::string>& command) {
  return {command.at(2),
          command.at(3),
          std::stoul(command.at(4)),
          std::stoull(command.at(5)),
          command.at(6) == "on",
          {command.begin() + 7, command.end()}};
}

void work(const worker_settings& settings) {
  const auto shared = board::open(settings.board_path);
  std::atomic<order>& orders = shared->workers.at(settings.index).next_order;
  std::optional<larder::database> db;
  while (!db && orders != order::stop) {
    attempt(*shared, [&] { db.emplace(settings.url, options_for(*shared, settings)); });
  }
  if (!db) return;
  const larder::repository<item> items{*db};
  own_writes own{};

  const auto start_thread = [&](std::uint64_t number) {
    return std::jthread{[&, number] {
      const int holder = static_cast<int>(settings.index) + 1;
      // A worker with no in-process tier reads far more slowly, and should still do its share.
      const std::size_t reads_per_write = settings.has_local_tier ? 1000 : 100;
      while (orders != order::stop) {  // Its sessions cannot open while the database is down.
        attempt(*shared, [&] {
          read_and_write({*shared, own, holder, *db, items, dice{settings.seed + number}}, orders,
                         reads_per_write);
        });
      }
    }};
  };
  const std::array threads{start_thread(0), start_thread(1)};

  // As it goes along, since it may be killed.
  cache_counts& total =
      settings.has_local_tier ? shared->with_local_tier : shared->without_local_tier;
  for (larder::statistics reported; orders != order::stop;) {
    std::this_thread::sleep_for(20ms);
    larder::statistics now = db->stats();
    add_counts(total, now - reported);
    reported = std::move(now);
  }
}

}  // namespace torture
