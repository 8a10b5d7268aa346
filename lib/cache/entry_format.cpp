#include "cache/entry_format.hpp"

#include <larder/errors.hpp>

#include <lz4.h>

#include <algorithm>

namespace larder::cache {
namespace {

constexpr std::size_t seal_size = sizeof(std::uint64_t);
constexpr std::size_t longest_label = 100;
constexpr std::size_t smallest_chunk = 256;
constexpr std::uint64_t best_compression = 256;  // lz4 cannot do better

void put_head(detail::buffer& out, const entry_head& head) {
  out.put_word(head.request);
  out.put_word(head.expires);
  out.put_word(head.column_count);
  out.put_word(head.row_count);
  out.put_word(head.size);
  out.put_word(head.packed_size);
  out.put_word(head.chunks_id);
  out.put_word(head.chunk_count);
  out.put_integer(std::ssize(head.dependencies));
  for (const dependency& each : head.dependencies) {
    out.put_text(each.source.label());
    out.put_word(each.source.id());
    out.put_word(each.generation);
  }
}

dependency read_dependency(detail::reader& in, const dependency* likely) {
  const std::string_view label = in.next().bytes();
  const auto id = in.word<std::uint64_t>();
  const auto generation = in.word<std::uint64_t>();
  if (likely != nullptr && likely->source.id() == id) return {likely->source, generation};
  // A label becomes part of a key, where a space or a line end would be a command.
  const auto printable = [](char letter) { return letter > ' ' && letter <= '~'; };
  if (label.empty() || label.size() > longest_label || !std::ranges::all_of(label, printable)) {
    detail::reader::refuse_bytes();
  }
  return {counter::restore(label, id), generation};
}

entry_head read_head(detail::reader& in, std::span<const dependency> known) {
  entry_head head;
  head.request = in.word<base::digest>();
  head.expires = in.word<std::int64_t>();
  head.column_count = in.word<std::uint64_t>();
  head.row_count = in.word<std::uint64_t>();
  head.size = in.word<std::uint64_t>();
  head.packed_size = in.word<std::uint64_t>();
  head.chunks_id = in.word<std::uint64_t>();
  head.chunk_count = in.word<std::uint32_t>();
  const std::size_t count = in.count();
  head.dependencies.reserve(std::min(count, known.size()));
  for (std::size_t i = 0; i < count; ++i) {
    head.dependencies.push_back(read_dependency(in, i < known.size() ? &known[i] : nullptr));
  }
  return head;
}

/// Every cell and name takes a byte at least, so no count may exceed the size.
bool is_plausible(const entry_head& head, std::size_t largest_entry) {
  const std::uint64_t stored = head.packed_size != 0 ? head.packed_size : head.size;
  return head.size <= largest_entry && head.packed_size <= head.size &&
         head.size <= stored * best_compression && head.column_count <= head.size &&
         head.row_count <= head.size / std::max<std::uint64_t>(head.column_count, 1) &&
         head.chunk_count <= stored / smallest_chunk + 1;
}

std::string compress(std::string_view bytes) {
  std::string packed(bytes.size(), '\0');
  const auto size = static_cast<int>(bytes.size());
  packed.resize(static_cast<std::size_t>(
      LZ4_compress_default(bytes.data(), packed.data(), size, std::max(size - 1, 0))));
  return packed;
}

}  // namespace

std::string seal(std::string_view body) {
  std::string sealed;
  sealed.reserve(seal_size + body.size());
  sealed += base::bytes_of(base::hash(body, format_version));
  sealed += body;
  return sealed;
}

std::optional<std::string_view> unseal(std::string_view bytes) {
  if (bytes.size() < seal_size) return {};
  const std::string_view body = bytes.substr(seal_size);
  if (!bytes.starts_with(base::bytes_of(base::hash(body, format_version)))) return {};
  return body;
}

std::optional<stored_entry> encode_entry(entry_head& head, const detail::row_set& rows,
                                         std::size_t largest_value) {
  const std::size_t room = largest_value - seal_size;
  std::string_view body = rows.bytes.view();
  head.column_count = rows.column_count;
  head.row_count = rows.row_count;
  head.size = body.size();
  detail::buffer out;
  put_head(out, head);
  const std::size_t head_size = out.size();
  if (head_size > room) return {};

  stored_entry stored;
  std::string packed;
  if (head_size + body.size() > room) {
    packed = compress(body);
    head.packed_size = packed.size();
    if (!packed.empty()) body = packed;
    if (head_size + body.size() > room) {
      for (; !body.empty(); body.remove_prefix(std::min(room, body.size()))) {
        stored.chunks.push_back(seal(body.substr(0, room)));
      }
      head.chunks_id = base::random_word();
      head.chunk_count = static_cast<std::uint32_t>(stored.chunks.size());
    }
    out.clear();
    put_head(out, head);
  }
  out.append(body);
  stored.item = seal(out.view());
  return stored;
}

std::optional<parsed_entry> parse_entry(std::string_view item, std::size_t largest_entry,
                                        std::span<const dependency> known) {
  const auto body = unseal(item);
  if (!body) return {};
  try {
    detail::reader in{*body};
    entry_head head = read_head(in, known);
    if (!is_plausible(head, largest_entry)) return {};
    return parsed_entry{std::move(head), in.rest()};
  } catch (const conversion_error&) {
    return {};
  }
}

bool unpack_rows(const entry_head& head, std::string_view body, detail::row_set& rows) {
  if (body.size() != (head.packed_size != 0 ? head.packed_size : head.size)) return false;
  rows.column_count = head.column_count;
  rows.row_count = head.row_count;
  rows.bytes.clear();
  if (head.packed_size == 0) {
    rows.bytes.append(body);
    return true;
  }
  const auto size = static_cast<int>(head.size);
  return LZ4_decompress_safe(body.data(), rows.bytes.extend(head.size),
                             static_cast<int>(body.size()), size) == size;
}

}  // namespace larder::cache
