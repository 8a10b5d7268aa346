#pragma once

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <array>
#include <cstdint>
#include <initializer_list>
#include <string>
#include <string_view>

namespace larder::base {

/// Fast and the same in every process. Only for uses where a collision costs speed, never truth.
inline std::uint64_t hash(std::string_view bytes, std::uint64_t seed = 0) {
  return XXH3_64bits_withSeed(bytes.data(), bytes.size(), seed);
}

inline std::uint64_t hash(std::uint64_t word, std::uint64_t seed) {
  return XXH3_64bits_withSeed(&word, sizeof word, seed);
}

template <class Word>
std::string_view bytes_of(const Word& word) {
  return {reinterpret_cast<const char*>(&word), sizeof word};
}

using digest = std::array<std::uint64_t, 4>;

/// SHA-256 of the parts and their lengths, for what strangers must not be able to make collide.
digest sha256(std::initializer_list<std::string_view> parts);

/// From the kernel, so that a forked child draws other numbers. Never zero.
std::uint64_t random_word();

/// Appends 16 hexadecimal digits.
void append_hex(std::string& out, std::uint64_t word);
std::string hex(std::uint64_t word);

}  // namespace larder::base
