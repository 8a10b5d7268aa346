#include "cache/key_space.hpp"

#include "cache/entry_format.hpp"

#include <fmt/format.h>

namespace larder::cache {
namespace {

std::string begin_key(std::string_view start) {
  constexpr std::size_t usual_rest = 80;
  std::string key;
  key.reserve(start.size() + usual_rest);
  key += start;
  return key;
}

void append_request(std::string& key, const base::digest& request) {
  base::append_hex(key, request[0]);
  base::append_hex(key, request[1]);
}

}  // namespace

key_space::key_space(std::shared_ptr<const store::fleet> members, std::string_view prefix,
                     std::string_view database, std::string_view layout)
    : fleet_{std::move(members)},
      identity_{base::sha256({prefix, database, layout, base::bytes_of(fleet_->id),
                              base::bytes_of(format_version)})[0]},
      start_{fmt::format("{}:{:016x}:", prefix, identity_)},
      // The database does not record the bump of a named namespace, so a process with another
      // fleet or other scopes would never learn of it. They all share the one key.
      named_start_{fmt::format("{}:{:016x}:", prefix, base::hash(database))} {}

std::string key_space::of(const counter& source) const {
  std::string key = begin_key(source.is_named() ? named_start_ : start_);
  source.append_name(key);
  return key;
}

std::string key_space::entry(const dependency* home, const base::digest& request) const {
  std::string key = begin_key(start_);
  if (home != nullptr) {
    key += home->source.label();
    if (!key.ends_with(':')) key += ':';
    const fmt::format_int generation{home->generation};
    key.append(generation.data(), generation.size());
  } else {
    key += "fragment";
  }
  key += ':';
  append_request(key, request);
  return key;
}

std::string key_space::lease(const base::digest& request) const {
  std::string key = begin_key(start_);
  key += "lease:";
  append_request(key, request);
  return key;
}

std::string key_space::chunk(std::uint64_t chunks_id, std::uint32_t number) const {
  return fmt::format("{}chunk:{:016x}:{}", start_, chunks_id, number);
}

}  // namespace larder::cache
