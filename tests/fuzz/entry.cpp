// Any bytes in memcached are a miss or a value: never a crash, and never a huge allocation.

#include <larder/detail/fragment.hpp>
#include <larder/errors.hpp>

#include "cache/entry_format.hpp"
#include "require.hpp"

#include <nlohmann/json.hpp>

#include <chrono>
#include <map>
#include <optional>
#include <tuple>

namespace fuzz {
namespace {

using namespace larder;

constexpr std::size_t largest_entry = std::size_t{1} << 20U;

struct item {
  std::int32_t id{};
  std::optional<std::string> v{};
  double x{};
};

constexpr auto mapping(type<item> /*unused*/) {
  return table("items", key("id", &item::id), column("v", &item::v), column("x", &item::x));
}

/// The reader takes any exception from a decoder for a miss.
void decode_in_every_shape(const detail::row_set& stored) {
  using namespace detail;
  using instant = std::chrono::sys_time<std::chrono::microseconds>;
  for (const shape::decoder decode : {
           decode_all<row>,
           decode_all<item>,
           decode_all<instant>,
           decode_all<std::tuple<std::uint8_t, blob, bool, float>>,
           decode_single<item>,
           decode_fragment<rows<item>>,
           decode_fragment<std::map<std::string, std::vector<std::optional<bool>>>>,
           decode_fragment<std::pair<std::shared_ptr<const item>, instant>>,
           decode_fragment<nlohmann::json>,
       }) {
    try {
      decode(stored);
    } catch (const error&) {
    } catch (const nlohmann::json::exception&) {
    }
  }
}

/// The harness adds the checksum, which the fuzzer would never guess.
void read_as_entry(std::string_view body) {
  const std::string sealed = cache::seal(body);
  const auto parsed = cache::parse_entry(sealed, largest_entry);
  detail::row_set stored;
  if (!parsed || !cache::unpack_rows(parsed->head, parsed->body, stored)) return;
  require(stored.bytes.size() <= largest_entry, "rows are within the limit");
  decode_in_every_shape(stored);
}

/// The same bytes as the rows of a sound entry, in values so small that it is often in chunks.
void round_trip_as_rows(std::string_view bytes) {
  constexpr std::size_t largest_value = 512;
  if (bytes.size() < 2) return;
  detail::row_set given{
      static_cast<unsigned char>(bytes[0]), static_cast<unsigned char>(bytes[1]), {}};
  given.bytes.append(bytes.substr(2));
  if (std::max<std::size_t>(given.column_count, 1) * (given.row_count + 1) > bytes.size() - 2) {
    return;
  }
  cache::entry_head head;
  const auto encoded = cache::encode_entry(head, given, largest_value);
  const auto parsed = cache::parse_entry(encoded.value().item, largest_entry);
  require(parsed.has_value(), "an encoded entry parses");
  std::string body{parsed->body};
  for (const std::string& chunk : encoded->chunks) body += cache::unseal(chunk).value();
  detail::row_set stored;
  require(cache::unpack_rows(parsed->head, body, stored), "an encoded entry unpacks");
  require(stored.bytes.view() == given.bytes.view(), "rows come back as they were");
  decode_in_every_shape(stored);
}

}  // namespace
}  // namespace fuzz

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const std::string_view bytes{reinterpret_cast<const char*>(data), size};
  fuzz::read_as_entry(bytes);
  fuzz::round_trip_as_rows(bytes);
  return 0;
}
