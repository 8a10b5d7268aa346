#include "cache/shared_tier.hpp"

#include "base/text.hpp"
#include "cache/entry_format.hpp"
#include "cache/generations.hpp"
#include "cache/lookup.hpp"

#include <utility>

namespace larder::cache {
namespace {

constexpr std::size_t guess_count = std::size_t{1} << 17U;
constexpr std::size_t fragment_hint_bytes = std::size_t{4} << 20U;

std::vector<store::address> parse_all(const std::vector<std::string>& texts) {
  std::vector<store::address> addresses;
  addresses.reserve(texts.size());
  for (const std::string& text : texts) addresses.push_back(store::parse_address(text));
  return addresses;
}

/// The entry carries its exact end, so memcached only has to keep it that long. Its clock is a
/// second coarse, and it takes more than 30 days for a date.
std::uint32_t server_ttl(std::int64_t expires) {
  if (expires == 0) return 0;
  const std::chrono::milliseconds left{std::max<std::int64_t>(expires - unix_milliseconds(), 0)};
  const auto seconds = std::chrono::ceil<std::chrono::seconds>(left) + std::chrono::seconds{1};
  return seconds <= std::chrono::days{30} ? static_cast<std::uint32_t>(seconds.count()) : 0;
}

}  // namespace

std::int64_t unix_milliseconds() {
  const auto now = std::chrono::system_clock::now().time_since_epoch();
  return std::chrono::floor<std::chrono::milliseconds>(now).count();
}

shared_tier::shared_tier(const options& settings, std::string layout, const bump_log& log,
                         base::events& events)
    : settings_{settings},
      layout_{std::move(layout)},
      events_{events},
      guesses_(guess_count),
      proven_{log},
      fragment_dependencies_{fragment_hint_bytes} {
  connect();
}

void shared_tier::connect() {
  servers_ = std::make_unique<store::cluster>(parse_all(settings_.memcached), settings_.prefix,
                                              settings_.cache_timeout, events_);
}

void shared_tier::after_fork() {
  // Destroying it would say "quit" on the parent's sockets, and join a thread that is not here.
  [[maybe_unused]] const store::cluster* inherited = servers_.release();
  connect();
}

std::shared_ptr<const key_space> shared_tier::keys(std::string_view database) {
  auto members = servers_->current();
  if (!members) return nullptr;
  const std::lock_guard lock{keys_lock_};
  if (!keys_ || &keys_->fleet() != members.get() || database_ != database) {
    database_ = database;
    keys_ = std::make_shared<key_space>(std::move(members), settings_.prefix, database, layout_);
  }
  return keys_;
}

void shared_tier::look_up(const key_space& keys, std::span<probe* const> probes, knowledge known) {
  lookup{*this, keys, probes, known}.run();
}

void shared_tier::note_dependencies(const probe& fragment) {
  fragment_dependencies_.put(
      {0, base::bytes_of(fragment.request)},
      {std::make_shared<std::vector<dependency>>(fragment.dependencies),
       sizeof(std::vector<dependency>) + fragment.dependencies.size() * sizeof(dependency)});
}

void shared_tier::finish(const key_space& keys, std::span<probe* const> worth_storing,
                         std::span<probe* const> all) {
  store::batch requests = new_batch(keys);
  for (const probe* filled : worth_storing) {
    entry_head head{filled->request, filled->expires, filled->dependencies};
    auto stored = encode_entry(head, filled->rows, keys.fleet().largest_value);
    if (!stored) continue;
    if (filled->is_fragment) note_dependencies(*filled);
    const std::uint32_t ttl = server_ttl(filled->expires);
    // One server takes them all, in order, so a reader who finds the head finds the chunks.
    for (std::uint32_t number = 0; number < head.chunk_count; ++number) {
      requests.send(filled->placement, {store::verb::set, keys.chunk(head.chunks_id, number),
                                        std::move(stored->chunks[number]), ttl});
    }
    const dependency* home = filled->is_fragment ? nullptr : &filled->dependencies.front();
    requests.send(filled->placement, {store::verb::set, keys.entry(home, filled->request),
                                      std::move(stored->item), ttl});
  }
  for (probe* each : all) {
    if (std::exchange(each->holds_lease, false)) {
      requests.send(each->placement, {store::verb::remove, keys.lease(each->request)});
    }
  }
  requests.post();
}

bool shared_tier::read(const key_space& keys, std::span<dependency> dependencies) {
  store::batch requests = new_batch(keys);
  generations current{keys};
  for (const dependency& each : dependencies) current.ask(requests, each.source);
  if (!requests.run()) return false;
  current.collect(requests);
  for (dependency& each : dependencies) each.generation = current.of(each.source);
  return true;
}

void shared_tier::add_bump(store::batch& requests, const key_space& keys, const counter& source) {
  if (source.is_named()) {
    // On every server, since a process that misses one looks for the counter on another.
    requests.send_to_all({store::verb::remove, keys.of(source)});
  } else if (source.is_member()) {
    // A write may bump a thousand of these. Each `incr` would be a send of its own.
    const std::uint64_t next = fresh_generation();
    requests.send(source.id(), {store::verb::renew, keys.of(source), std::to_string(next)});
    if (source.is_scope()) guess(source) = next;
  } else {
    requests.send(source.id(), {store::verb::incr, keys.of(source)});
    ++guess(source);
  }
}

bool shared_tier::bump(const key_space& keys, std::span<const counter> counters,
                       store::batch& requests) {
  // A missing counter needs nothing: it will be seeded by a reader who then sees the write. A table
  // that is read only by key or scope never has its `Objects`, and a get costs less than an `incr`.
  std::vector<std::pair<const counter*, std::size_t>> never_seen;
  for (const counter& source : counters) {
    if (!source.is_member() && guess(source) == 0) {
      never_seen.emplace_back(&source, requests.get(source.id(), keys.of(source)));
    } else {
      add_bump(requests, keys, source);
    }
  }
  if (!requests.run()) return false;

  std::erase_if(never_seen, [&](const auto& each) { return !requests[each.second].found; });
  if (never_seen.empty()) return true;
  store::batch increments = new_batch(keys);
  for (const auto& [source, answer] : never_seen) {
    guess(*source) = base::parse<std::uint64_t>(requests[answer].value).value_or(0);
    add_bump(increments, keys, *source);
  }
  return increments.run();
}

bool shared_tier::bump(const key_space& keys, std::span<const counter> counters) {
  store::batch requests = new_batch(keys);
  return bump(keys, counters, requests);
}

}  // namespace larder::cache
