#include "base/hash.hpp"

// The 1.1.1 interface hashes a short key with no allocation and no lock, three times as fast.
#define OPENSSL_API_COMPAT 10101
#include <openssl/sha.h>
#include <unistd.h>

#include <cerrno>
#include <system_error>

namespace larder::base {

digest sha256(std::initializer_list<std::string_view> parts) {
  SHA256_CTX state;
  SHA256_Init(&state);
  for (const std::string_view part : parts) {
    const auto size = static_cast<std::uint32_t>(part.size());
    SHA256_Update(&state, &size, sizeof size);
    SHA256_Update(&state, part.data(), part.size());
  }
  digest result{};
  SHA256_Final(reinterpret_cast<unsigned char*>(result.data()), &state);
  return result;
}

std::uint64_t random_word() {
  std::uint64_t word = 0;
  while (word == 0) {
    if (getentropy(&word, sizeof word) != 0) {
      throw std::system_error{errno, std::generic_category(), "getentropy"};
    }
  }
  return word;
}

void append_hex(std::string& out, std::uint64_t word) {
  std::array<char, 16> digits{};
  for (auto digit = digits.rbegin(); digit != digits.rend(); ++digit, word >>= 4U) {
    *digit = "0123456789abcdef"[word & 15U];
  }
  out.append(digits.data(), digits.size());
}

std::string hex(std::uint64_t word) {
  std::string out;
  append_hex(out, word);
  return out;
}

}  // namespace larder::base
