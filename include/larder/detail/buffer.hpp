#pragma once

#include <larder/export.hpp>
#include <larder/value.hpp>

#include <array>
#include <bit>
#include <cstdint>
#include <cstring>
#include <memory>
#include <string_view>
#include <utility>

namespace larder::detail {

static_assert(std::endian::native == std::endian::little, "entries are stored little-endian");

/// The byte that starts each value in a buffer. Numbers follow it as they are in memory; text,
/// blobs and times follow it as a 32-bit length and the bytes.
enum class tag : std::uint8_t { null, no, yes, int32, int64, real, text, blob, time };

/// Values in larder's one flat form, which parameters, keys and rows all use. Short ones need no
/// allocation.
class LARDER_API buffer {
 public:
  // NOLINTNEXTLINE(modernize-use-equals-default): "= default" would zero the inline bytes.
  buffer() {}
  buffer(const buffer& other) { append(other.view()); }
  buffer(buffer&& other) noexcept { take(other); }
  buffer& operator=(const buffer& other) {
    if (this != &other) {
      size_ = 0;
      append(other.view());
    }
    return *this;
  }
  buffer& operator=(buffer&& other) noexcept {
    if (this != &other) take(other);
    return *this;
  }
  ~buffer() = default;

  [[nodiscard]] std::string_view view() const { return {data_, size_}; }
  [[nodiscard]] std::size_t size() const { return size_; }
  void clear() { size_ = 0; }

  /// Makes room for `count` more bytes.
  void reserve(std::size_t count) {
    if (count > capacity_ - size_) grow(count);
  }

  void append(std::string_view bytes) {
    if (!bytes.empty()) std::memcpy(extend(bytes.size()), bytes.data(), bytes.size());
  }

  template <class Word>
  void put_word(Word word) {
    std::memcpy(extend(sizeof word), &word, sizeof word);
  }

  void put_integer(std::int64_t number) {
    if (std::in_range<std::int32_t>(number)) {
      put_tagged(tag::int32, static_cast<std::int32_t>(number));
    } else {
      put_tagged(tag::int64, number);
    }
  }

  void put_text(std::string_view text) { put_bytes(tag::text, text); }

  void put(const value& item) {
    switch (item.type()) {
      case kind::null:
        return put_word(tag::null);
      case kind::boolean:
        return put_word(item.integer() != 0 ? tag::yes : tag::no);
      case kind::integer:
        return put_integer(item.integer());
      case kind::real:
        return put_tagged(tag::real, item.real());
      case kind::text:
        return put_bytes(tag::text, item.bytes());
      case kind::blob:
        return put_bytes(tag::blob, item.bytes());
      case kind::time:
        return put_bytes(tag::time, item.bytes());
    }
  }

  /// Adds `count` bytes for the caller to fill.
  char* extend(std::size_t count) {
    reserve(count);
    return data_ + std::exchange(size_, size_ + count);
  }

 private:
  static constexpr std::size_t inline_size = 224;
  static constexpr std::size_t largest_value = 1'000'000'000;

  template <class Word>
  void put_tagged(tag first, Word word) {
    char* out = extend(1 + sizeof word);
    *out = static_cast<char>(first);
    std::memcpy(out + 1, &word, sizeof word);
  }

  void put_bytes(tag first, std::string_view bytes) {
    if (bytes.size() > largest_value) refuse_size(bytes.size());
    put_tagged(first, static_cast<std::uint32_t>(bytes.size()));
    append(bytes);
  }

  void take(buffer& other) noexcept {
    heap_ = std::move(other.heap_);
    data_ = heap_ ? heap_.get() : inline_.data();
    size_ = std::exchange(other.size_, 0);
    capacity_ = std::exchange(other.capacity_, inline_size);
    other.data_ = other.inline_.data();
    if (!heap_) std::memcpy(data_, other.data_, size_);
  }

  void grow(std::size_t extra);
  [[noreturn]] static void refuse_size(std::size_t size);

  std::array<char, inline_size> inline_;
  std::unique_ptr<char[]> heap_;  // NOLINT(modernize-avoid-c-arrays): a vector would zero it.
  char* data_ = inline_.data();
  std::size_t size_ = 0;
  std::size_t capacity_ = inline_size;
};

/// Reads what a buffer holds, in order. Throws `conversion_error` rather than pass the end, so the
/// bytes may come from anywhere.
class LARDER_API reader {
 public:
  explicit reader(std::string_view bytes) : rest_{bytes} {}

  [[nodiscard]] bool done() const { return rest_.empty(); }
  [[nodiscard]] std::string_view rest() const { return rest_; }

  std::string_view take(std::size_t count) {
    if (count > rest_.size()) refuse_bytes();
    const std::string_view taken{rest_.data(), count};
    rest_.remove_prefix(count);
    return taken;
  }

  template <class Word>
  Word word() {
    Word result;
    std::memcpy(&result, take(sizeof result).data(), sizeof result);
    return result;
  }

  [[gnu::always_inline]] value next() {
    switch (word<tag>()) {
      case tag::null:
        return {};
      case tag::no:
        return value::of_boolean(false);
      case tag::yes:
        return value::of_boolean(true);
      case tag::int32:
        return value::of_integer(word<std::int32_t>());
      case tag::int64:
        return value::of_integer(word<std::int64_t>());
      case tag::real:
        return value::of_real(word<double>());
      case tag::text:
        return value::of_text(take(word<std::uint32_t>()));
      case tag::blob:
        return value::of_blob(take(word<std::uint32_t>()));
      case tag::time:
        return value::of_time(take(word<std::uint32_t>()));
    }
    refuse_bytes();
  }

  /// The bytes of the next `count` values.
  std::string_view take_values(std::size_t count) {
    const std::string_view start = rest_;
    for (; count > 0; --count) next();
    return start.substr(0, start.size() - rest_.size());
  }

  /// A count of things that follow, each at least a byte long.
  std::size_t count() {
    const auto number = static_cast<std::size_t>(next().integer());
    if (number > rest_.size()) refuse_bytes();
    return number;
  }

  [[noreturn]] static void refuse_bytes();

 private:
  std::string_view rest_;
};

/// A whole result. `bytes` holds the name and declared type of each column, then the cells, row by
/// row. A remembered object is a result with no columns, whose values are all in `bytes`.
struct row_set {
  std::size_t column_count = 0;
  std::size_t row_count = 0;
  buffer bytes;
};

}  // namespace larder::detail
