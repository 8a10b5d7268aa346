#include "store/address.hpp"

#include <larder/errors.hpp>

#include "base/text.hpp"

#include <fmt/core.h>
#include <sys/un.h>

namespace larder::store {
namespace {

constexpr std::uint16_t default_port = 11211;

[[noreturn]] void refuse(std::string_view text, std::string_view why) {
  throw usage_error{
      fmt::format("bad memcached address '{}': {}; write host:port, [v6]:port or /path/of/socket",
                  base::excerpt(text), why)};
}

bool fits_host(char letter) {
  const char folded = base::lower(letter);
  return (folded >= 'a' && folded <= 'z') || base::is_digit(letter) ||
         std::string_view{".-_:%"}.find(letter) != std::string_view::npos;
}

}  // namespace

address parse_address(std::string_view text) {
  if (text.starts_with('/')) {
    if (text.size() >= sizeof(sockaddr_un::sun_path)) refuse(text, "the path is too long");
    return {std::string{text}, std::string{text}, 0};
  }
  if (text.find("://") != std::string_view::npos) refuse(text, "it is a URL");
  if (text.find(',') != std::string_view::npos) refuse(text, "give each server on its own");

  const bool bracketed = text.starts_with('[');
  const std::size_t end = std::min(text.find(bracketed ? ']' : ':'), text.size());
  if (bracketed && end == text.size()) refuse(text, "the ] is missing");
  const std::string_view host = bracketed ? text.substr(1, end - 1) : text.substr(0, end);
  const std::string_view rest = text.substr(bracketed ? end + 1 : end);
  if (host.empty()) refuse(text, "the host is missing");
  if (host.size() > 255 || !std::ranges::all_of(host, fits_host)) {
    refuse(text, "that is not a host name");
  }
  if (rest.empty()) return {std::string{text}, std::string{host}, default_port};

  const auto port = base::parse<std::uint16_t>(rest.substr(1));
  if (rest.front() != ':' || !port || *port == 0) refuse(text, "the port must be 1 to 65535");
  return {std::string{text}, std::string{host}, *port};
}

}  // namespace larder::store
