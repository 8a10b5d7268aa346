// Faults in what a memcached server holds.

#include "torture/faults.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <sstream>

namespace torture {
namespace {

enum class key_kind { counter, entry, bookkeeping, other };

key_kind kind_of(std::string_view key) {
  const auto has = [&](std::string_view part) { return key.find(part) != std::string_view::npos; };
  if (!key.starts_with("larder:") || has(":lease:") || has(":stamp:")) return key_kind::other;
  if (key.ends_with(":ledger") || key.ends_with(":token")) return key_kind::bookkeeping;
  constexpr std::size_t request_digits = 32;
  const bool names_request = key.size() - key.rfind(':') - 1 == request_digits;
  return names_request || has(":chunk:") ? key_kind::entry : key_kind::counter;
}

/// The keys of one kind that changed last, since most others belong to dead generations.
std::vector<std::string> newest(const support::memcached_server& server, key_kind kind,
                                std::size_t most) {
  std::map<std::uint64_t, std::string, std::greater<>> by_cas;
  std::istringstream lines{server.ask("lru_crawler metadump hash", "END\r\n")};
  for (std::string line; std::getline(lines, line);) {
    if (!line.starts_with("key=larder")) continue;
    std::string key = line.substr(4, line.find(' ') - 4);
    for (std::size_t at = 0; (at = key.find("%3A", at)) != std::string::npos;)
      key.replace(at, 3, ":");
    if (kind_of(key) == kind) by_cas[std::stoull(line.substr(line.find(" cas=") + 5))] = key;
  }
  std::vector<std::string> keys;
  for (auto each = by_cas.begin(); each != by_cas.end() && keys.size() < most; ++each) {
    keys.push_back(each->second);
  }
  return keys;
}

void corrupt(dice& luck, const support::memcached_server& server, const std::string& key) {
  std::string bytes = server.get(key).value_or("");
  if (bytes.empty() || luck.one_in(4)) {
    bytes = luck.noise(luck.below(200));
  } else if (luck.one_in(3)) {
    bytes.resize(luck.below(bytes.size()));
  } else {
    bytes[luck.below(bytes.size())] ^= '\x40';
  }
  server.set(key, bytes);
}

}  // namespace

bool delete_counters(arena& where, const support::memcached_server& server) {
  const auto keys = newest(server, key_kind::counter, 1 + where.luck.below(60));
  for (const std::string& key : keys) server.remove(key);
  return !keys.empty();
}

bool corrupt_counters(arena& where, const support::memcached_server& server) {
  const auto keys = newest(server, key_kind::counter, 10);
  for (const std::string& key : keys) corrupt(where.luck, server, key);
  return !keys.empty();
}

bool corrupt_entries(arena& where, const support::memcached_server& server) {
  const auto keys = newest(server, key_kind::entry, 20);
  for (const std::string& key : keys) {
    // Some become a sound answer to another request.
    const auto other = server.get(keys[where.luck.below(keys.size())]);
    other&& where.luck.one_in(3) ? server.set(key, *other) : corrupt(where.luck, server, key);
  }
  return !keys.empty();
}

bool harm_bookkeeping(arena& where, const support::memcached_server& server) {
  const auto keys = newest(server, key_kind::bookkeeping, 1);
  if (keys.empty()) return false;
  where.luck.one_in(2) ? server.remove(keys[0]) : corrupt(where.luck, server, keys[0]);
  return true;
}

bool overfill(arena& where, const support::memcached_server& server) {
  const auto losses = [&] { return server.figure("evictions") + server.figure("store_no_memory"); };
  const std::uint64_t before = losses();
  const std::uint64_t name = where.luck.engine();
  // Large items take all the free pages, then small ones crowd out counters or entries.
  for (const std::size_t size : {std::size_t{7000}, 20 + where.luck.below(300)}) {
    const std::string value(size, 'x');
    const std::size_t count = (size > 1000 ? 9'000'000 : 1'200'000) / (size + 100);
    std::string commands;
    for (std::size_t i = 0; i < count; ++i) {
      commands +=
          fmt::format("set filler:{}:{}:{} 0 2 {} noreply\r\n{}\r\n", name, size, i, size, value);
    }
    server.ask(commands + "mn", "MN\r\n");
  }
  return losses() > before;
}

}  // namespace torture
