#include "sql/postgresql/address.hpp"

#include <larder/errors.hpp>

#include <fmt/core.h>
#include <libpq-fe.h>

#include <memory>

namespace larder::sql::postgresql {
namespace {

bool has_keywords(std::string_view rest) {
  const std::size_t end = rest.find_first_not_of("abcdefghijklmnopqrstuvwxyz_ \t\n");
  return end != std::string_view::npos && rest[end] == '=';
}

/// A password with an unescaped `@` or `/` spills into these, which errors would then show.
bool is_misread(std::string_view keyword, std::string_view setting, bool is_uri) {
  if (keyword == "port") return setting.find_first_not_of("0123456789, ") != std::string::npos;
  return is_uri && (keyword == "host" || keyword == "dbname") &&
         setting.find('@') != std::string_view::npos;
}

[[noreturn]] void refuse_url() {
  throw usage_error{
      "the PostgreSQL URL is malformed or has an unknown option. Write it like "
      "postgresql://host=db dbname=app password='...' or postgresql://user:password@db:5432/app, "
      "with any @, / or % in the password percent-encoded"};
}

}  // namespace

std::string connect_string(std::string_view rest) {
  const bool is_uri = !has_keywords(rest);
  const std::string text = fmt::format("{}{}", is_uri ? "postgresql://" : "", rest);
  const std::unique_ptr<PQconninfoOption, decltype(&PQconninfoFree)> parsed{
      PQconninfoParse(text.c_str(), nullptr), PQconninfoFree};
  if (!parsed || rest.find('\0') != std::string_view::npos) refuse_url();

  // SOCI takes the text apart at spaces, whatever the quotes, so it gets a URI that has none.
  std::string uri = "postgresql://?fallback_application_name=larder";
  for (const PQconninfoOption* option = parsed.get(); option->keyword != nullptr; ++option) {
    if (option->val == nullptr) continue;
    if (is_misread(option->keyword, option->val, is_uri)) refuse_url();
    uri += fmt::format("&{}=", option->keyword);
    for (const char byte : std::string_view{option->val}) {
      uri += fmt::format("%{:02X}", static_cast<unsigned char>(byte));
    }
  }
  return uri;
}

}  // namespace larder::sql::postgresql
