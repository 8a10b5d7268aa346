#pragma once

// The bytes of an entry in memcached.

#include <larder/detail/buffer.hpp>

#include "base/hash.hpp"
#include "cache/counter.hpp"

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace larder::cache {

/// Part of the cache's identity, so a build with another format shares nothing with this one.
inline constexpr std::uint8_t format_version = 1;

/// Puts a checksum before `body`. Everything that larder stores, but a counter, is sealed.
std::string seal(std::string_view body);

/// The body, or nothing if the bytes were not made by `seal` in this format.
std::optional<std::string_view> unseal(std::string_view bytes);

/// All of an entry but its rows, so that it can be checked before they are fetched or expanded.
struct entry_head {
  base::digest request{};
  std::int64_t expires = 0;  ///< Unix milliseconds, or zero.
  std::vector<dependency> dependencies{};
  std::uint64_t column_count = 0;
  std::uint64_t row_count = 0;
  std::uint64_t size = 0;         ///< Of the rows' bytes.
  std::uint64_t packed_size = 0;  ///< Zero if they are not compressed.
  std::uint64_t chunks_id = 0;    ///< Random; names the chunks.
  std::uint32_t chunk_count = 0;  ///< Zero if the rows follow the head.
};

struct stored_entry {
  std::string item;  ///< Under the entry's key. Store it after the chunks.
  std::vector<std::string> chunks{};
};

/// Compresses rows that do not fit in `largest_value`, and splits them if they still do not.
/// Fills in the sizes and chunks of `head`. Nothing if even the head does not fit.
std::optional<stored_entry> encode_entry(entry_head& head, const detail::row_set& rows,
                                         std::size_t largest_value);

struct parsed_entry {
  entry_head head;
  std::string_view body;
};

/// Nothing for bytes that are not an entry, or that claim more than `largest_entry` bytes of rows.
/// `known` spares the look-up of labels that the caller already has.
std::optional<parsed_entry> parse_entry(std::string_view item, std::size_t largest_entry,
                                        std::span<const dependency> known = {});

/// `body` is the parsed entry's own, or its unsealed chunks joined. False if it does not match.
[[nodiscard]] bool unpack_rows(const entry_head& head, std::string_view body,
                               detail::row_set& rows);

}  // namespace larder::cache
