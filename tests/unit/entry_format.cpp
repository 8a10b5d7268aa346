// The bytes of an entry, which other builds and other processes must read alike.

#include "cache/entry_format.hpp"

#include "support/transcript.hpp"

#include <catch2/catch.hpp>

#include <algorithm>
#include <random>

namespace entry_bytes {

using namespace larder;
using namespace larder::cache;

constexpr std::size_t largest = 100'000;

/// If this must change, raise `format_version` with it.
constexpr std::string_view pinned_version_1 =
    "7af3b9f57c8be6be"  // the checksum
    "0100000000000000"  // the request's digest
    "0200000000000000"
    "0300000000000000"
    "0400000000000000"
    "e803000000000000"                  // expires
    "0100000000000000"                  // columns
    "0800000000000000"                  // rows
    "3400000000000000"                  // their size
    "0000000000000000"                  // not compressed
    "0000000000000000"                  // no id for chunks
    "00000000"                          // no chunks
    "0301000000"                        // one dependency:
    "060b0000006a6172733a4f626a656374"  // jars:Object,
    "2e5584b630db4b68"                  // its id
    "0900000000000000"                  // and its generation
    "060100000076"                      // the column's name
    "0603000000414e59"                  // and type
    "000102"                            // NULL, false, true
    "03feffffff"                        // -2
    "040000000001000000"                // 2 to the 32
    "05000000000000f83f"                // 1.5
    "060100000061"                      // 'a'
    "0701000000ff";                     // x'ff'

std::string sample() {
  detail::row_set rows{1, 8, {}};
  for (const value& each :
       {value::of_text("v"), value::of_text("ANY"), value{}, value::of_boolean(false),
        value::of_boolean(true), value::of_integer(-2), value::of_integer(std::int64_t{1} << 32U),
        value::of_real(1.5), value::of_text("a"), value::of_blob("\xFF")}) {
    rows.bytes.put(each);
  }
  entry_head head{{1, 2, 3, 4}, 1000, {{counter::object("jars"), 9}}};
  return encode_entry(head, rows, largest).value().item;
}

/// The rows' bytes, if the entry and its chunks are sound.
std::optional<std::string> read(const stored_entry& stored) {
  const auto parsed = parse_entry(stored.item, largest);
  if (!parsed) return {};
  std::string body{parsed->body};
  for (const std::string& chunk : stored.chunks) body += unseal(chunk).value_or("");
  detail::row_set rows;
  if (!unpack_rows(parsed->head, body, rows)) return {};
  return std::string{rows.bytes.view()};
}

TEST_CASE("an entry's bytes are pinned") {
  REQUIRE(format_version == 1);
  const std::string item = sample();
  CHECK(support::literal(value::of_blob(item)) == "x'" + std::string{pinned_version_1} + "'");

  const entry_head head = parse_entry(item, largest).value().head;
  CHECK(head.request == base::digest{1, 2, 3, 4});
  CHECK(head.expires == 1000);
  CHECK(head.row_count == 8);
  REQUIRE(head.dependencies.size() == 1);
  CHECK(head.dependencies[0].source.label() == "jars:Object");
  CHECK(head.dependencies[0].source.id() == counter::object("jars").id());
  CHECK(head.dependencies[0].generation == 9);
}

TEST_CASE("an entry with any bit changed, or cut anywhere, is no entry") {
  const std::string item = sample();
  REQUIRE(read({item}));
  const std::string_view body = unseal(item).value();
  int accepted = 0;
  for (std::size_t bit = 0; bit < item.size() * 8; ++bit) {
    std::string changed = item;
    changed[bit / 8] = static_cast<char>(changed[bit / 8] ^ (1 << (bit % 8)));
    accepted += read({changed}) ? 1 : 0;
  }
  for (std::size_t size = 0; size < body.size(); ++size) {
    accepted += read({item.substr(0, size)}) || read({seal(body.substr(0, size))}) ? 1 : 0;
  }
  CHECK(accepted == 0);
}

TEST_CASE("an entry of another version of the format is no entry") {
  const std::string body{unseal(sample()).value()};
  CHECK_FALSE(read({std::string{base::bytes_of(base::hash(body, format_version + 1))} + body}));
}

TEST_CASE("a head with a sound checksum cannot ask for much memory, or put a command in a key") {
  const auto [offset, bytes] = GENERATE(table<std::size_t, std::string>({
      {47, "\x01"},              // columns
      {55, "\x01"},              // rows
      {59, "\x01"},              // size
      {65, "\x01"},              // packed size
      {82, "\x01"},              // chunks
      {85, "\xFF\xFF\xFF\x7F"},  // dependencies
      {98, "\r\n"},              // a label
  }));
  INFO(offset);
  std::string body{unseal(sample()).value()};
  body.replace(offset, bytes.size(), bytes);
  CHECK_FALSE(parse_entry(seal(body), largest));
}

TEST_CASE("rows that do not fit are compressed, and split if they still do not") {
  constexpr std::size_t largest_value = 1000;
  const bool compressible = GENERATE(true, false);
  std::string bytes(4000, 'x');
  if (!compressible)
    std::ranges::generate(
        bytes, [random = std::mt19937{}]() mutable { return static_cast<char>(random()); });
  detail::row_set rows;
  rows.bytes.append(bytes);
  entry_head head;
  stored_entry stored = encode_entry(head, rows, largest_value).value();
  CHECK(stored.chunks.size() == (compressible ? 0 : 5));
  CHECK(stored.item.size() <= largest_value);
  for (const std::string& chunk : stored.chunks) CHECK(chunk.size() <= largest_value);
  CHECK((read(stored) == bytes));
  CHECK_FALSE(parse_entry(stored.item, bytes.size() - 1));
  if (compressible) return;
  stored.chunks.pop_back();
  CHECK_FALSE(read(stored));
}

}  // namespace entry_bytes
