#include "cache/counter.hpp"

#include "base/hash.hpp"
#include "base/text.hpp"

#include <algorithm>
#include <mutex>
#include <set>

namespace larder::cache {
namespace {

/// Labels are few (some for each table) and entries many, so entries point at one lasting copy.
const std::string* intern(std::string_view label) {
  static std::mutex lock;
  static auto* const labels = new std::set<std::string, std::less<>>;
  const std::lock_guard held{lock};
  auto found = labels->find(label);
  if (found == labels->end()) found = labels->emplace(label).first;
  return &*found;
}

/// A name as it goes into a key: itself if it is short and plain, else its hash.
std::string key_part(std::string_view name) {
  constexpr std::size_t longest = 40;
  const bool plain = std::ranges::all_of(name, [](char letter) {
    const char folded = base::lower(letter);
    return (folded >= 'a' && folded <= 'z') || base::is_digit(letter) || letter == '_' ||
           letter == '.' || letter == '-';
  });
  return plain && name.size() <= longest ? std::string{name} : '#' + base::hex(base::hash(name));
}

}  // namespace

counter counter::labelled(std::string_view label) {
  return {intern(label), base::hash(label)};
}

counter counter::object(std::string_view table) {
  return labelled(key_part(table) + ":Object");
}

counter counter::objects(std::string_view table) {
  return labelled(key_part(table) + ":Objects");
}

counter counter::named(std::string_view name) {
  return labelled(named_label).member(base::hash(name));
}

counter counter::schema() {
  return labelled("schema");
}

counter counter::journal_sums() {
  static const counter family = labelled(journal_label);
  return family;
}

counter counter::rows(std::string_view table) {
  return labelled(key_part(table) + ":row:");
}

counter counter::scopes(std::string_view table, std::string_view column) {
  return labelled(key_part(table) + ':' + key_part(column) + ":Objects:");
}

counter counter::unique_values(std::string_view table, std::string_view column) {
  return labelled(key_part(table) + ':' + key_part(column) + ":unique:");
}

counter counter::member(std::uint64_t value_hash) const {
  return {label_, base::hash(value_hash, id_)};
}

counter counter::restore(std::string_view label, std::uint64_t id) {
  return {intern(label), id};
}

counter counter::unlabelled(std::uint64_t id) {
  static const std::string* const none = intern("");
  return {none, id};
}

void counter::append_name(std::string& out) const {
  out += label();
  if (is_member()) base::append_hex(out, id_);
}

}  // namespace larder::cache
