#include <larder/detail/buffer.hpp>
#include <larder/errors.hpp>

#include <fmt/core.h>

#include <algorithm>

namespace larder::detail {

void buffer::grow(std::size_t extra) {
  const std::size_t capacity = std::max(size_ + extra, 2 * capacity_);
  auto larger = std::make_unique_for_overwrite<char[]>(capacity);  // NOLINT(*-avoid-c-arrays)
  std::memcpy(larger.get(), data_, size_);
  heap_ = std::move(larger);
  data_ = heap_.get();
  capacity_ = capacity;
}

void buffer::refuse_size(std::size_t size) {
  throw usage_error{
      fmt::format("a value of {} bytes is over the limit of {} bytes", size, largest_value)};
}

void reader::refuse_bytes() {
  throw conversion_error{"stored values are cut short or malformed"};
}

}  // namespace larder::detail
