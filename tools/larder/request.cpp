#include "request.hpp"

#include <larder/errors.hpp>

#include "json_values.hpp"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <cstdint>
#include <utility>

namespace tool {
namespace {

/// Builds a request as the JSON is read, so that no tree of it is ever made.
class request_builder final : public nlohmann::json::json_sax_t {
 public:
  /// What the next value is.
  enum class slot : std::uint8_t { whole, sql, params, parameter, tagged, tagged_end, ignored };

  explicit request_builder(slot first) : next_{first} {}

  request read(std::string_view text) {
    // The parser would take a NUL for the end, and drop what follows.
    if (text.find('\0') != std::string_view::npos) refuse("the JSON has a NUL byte");
    nlohmann::json::sax_parse(text.data(), text.data() + text.size(),
                              static_cast<nlohmann::json::json_sax_t*>(this));
    return std::move(built_);
  }

 private:
  [[noreturn]] static void refuse(const std::string& why) { throw larder::usage_error{why}; }

  /// For a value that the slot has no use for.
  bool misplaced() const {
    if (next_ == slot::ignored) return true;
    if (next_ == slot::whole) refuse(R"(each line must be an object, like {"sql": "select 1"})");
    if (next_ == slot::sql) refuse(R"("sql" must be a string)");
    if (next_ == slot::params) refuse(R"("params" must be an array, in the placeholders' order)");
    refuse_parameter(built_.arguments,
                     R"(must be a number, a string, a boolean, null, or like {"blob": "00ff"})");
  }

  template <class T>
  bool scalar(const T& given) {
    if (next_ != slot::parameter) return misplaced();
    built_.arguments.add(given);
    return true;
  }

  bool null() override { return next_ == slot::params || scalar(nullptr); }
  bool boolean(bool truth) override { return scalar(truth); }
  bool number_integer(std::int64_t number) override { return scalar(number); }
  bool binary(nlohmann::json::binary_t& /*unused*/) override { return misplaced(); }

  bool number_unsigned(std::uint64_t number) override {
    return std::in_range<std::int64_t>(number) ? scalar(static_cast<std::int64_t>(number))
                                               : number_float(0, {});
  }

  bool number_float(double number, const std::string& written) override {
    if (next_ == slot::parameter && written.find_first_of(".eE") == std::string::npos) {
      refuse_parameter(built_.arguments, "does not fit 64 bits; write it as a string or a real");
    }
    return scalar(number);
  }

  bool string(std::string& text) override {
    if (next_ == slot::sql) {
      built_.sql = std::move(text);
    } else if (next_ == slot::tagged) {
      tagged_text_ = std::move(text);
      next_ = slot::tagged_end;
    } else {
      return scalar(text);
    }
    return true;
  }

  bool enter(slot inner) {
    if (++depth_ > deepest_nesting) {
      refuse(fmt::format("the JSON is nested past the limit of {} levels", deepest_nesting));
    }
    next_ = inner;
    return true;
  }

  bool start_array(std::size_t /*unused*/) override {
    return next_ == slot::params ? enter(slot::parameter) : misplaced() && enter(slot::ignored);
  }

  bool start_object(std::size_t /*unused*/) override {
    if (next_ == slot::parameter) return enter(slot::tagged);
    return (next_ == slot::whole || misplaced()) && enter(slot::ignored);
  }

  bool key(std::string& name) override {
    if (next_ == slot::tagged || next_ == slot::tagged_end) {
      if (next_ == slot::tagged_end) return misplaced();
      form_ = std::move(name);
    } else if (depth_ == 1) {
      next_ = slot::ignored;
      if (name != "sql" && name != "params") return true;
      next_ = name == "sql" ? slot::sql : slot::params;
      if (std::exchange(next_ == slot::sql ? has_sql_ : has_params_, true)) {
        refuse(fmt::format(R"(the request has "{}" twice)", name));
      }
    }
    return true;
  }

  bool end_array() override {
    --depth_;
    return true;
  }

  bool end_object() override {
    --depth_;
    if (next_ == slot::tagged) return misplaced();
    if (next_ == slot::tagged_end) {
      add_tagged(built_.arguments, form_, tagged_text_);
      next_ = slot::parameter;
    } else if (depth_ == 0 && built_.sql.find_first_not_of(" \t\r\n") == std::string::npos) {
      refuse(has_sql_ ? R"("sql" is empty)" : R"(the request has no "sql")");
    }
    return true;
  }

  bool parse_error(std::size_t position, const std::string& /*unused*/,
                   const nlohmann::json::exception& problem) override {
    // The parser's message ends with the text that it read, which may be huge or private.
    std::string_view why = problem.what();
    why = why.substr(0, why.find("; last read"));
    const std::size_t dash = why.find(" - ");
    refuse(fmt::format(
        "bad JSON at byte {}: {}", position,
        dash == std::string_view::npos ? "a number is too large" : why.substr(dash + 3)));
  }

  request built_;
  slot next_;
  std::size_t depth_ = 0;
  bool has_sql_ = false;
  bool has_params_ = false;
  std::string form_;
  std::string tagged_text_;
};

}  // namespace

request parse_request(std::string_view line) {
  return request_builder{request_builder::slot::whole}.read(line);
}

larder::parameters parse_parameters(std::string_view array) {
  return request_builder{request_builder::slot::params}.read(array).arguments;
}

}  // namespace tool
