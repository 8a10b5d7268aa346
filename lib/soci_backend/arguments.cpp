#include "soci_backend/arguments.hpp"

#include "soci_backend/blobs.hpp"
#include "soci_backend/cells.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

namespace larder::soci_backend {
namespace {

/// What one of SOCI's two `use` interfaces has in common with the other.
template <class Interface>
class any_use : public Interface {
 public:
  explicit any_use(arguments& all) : all_{all} {}
  any_use(const any_use&) = delete;
  any_use& operator=(const any_use&) = delete;
  ~any_use() override { unbind(); }

  void pre_use(const soci::indicator* indicators) final { own_.indicators = indicators; }
  void clean_up() final { unbind(); }

 protected:
  void bind(argument given) {
    unbind();
    own_ = std::move(given);
    all_.add(own_);
    is_bound_ = true;
  }

  [[nodiscard]] const variable& source() const { return own_.source; }

 private:
  void unbind() {
    if (std::exchange(is_bound_, false)) all_.remove(own_);
  }

  arguments& all_;
  argument own_;
  bool is_bound_ = false;
};

class single_use final : public any_use<soci::details::standard_use_type_backend> {
 public:
  using any_use::any_use;

  void bind_by_pos(int& position, void* data, exchange_type type, bool /*read_only*/) override {
    bind({{data, type}, position++});
  }
  void bind_by_name(const std::string& name, void* data, exchange_type type,
                    bool /*read_only*/) override {
    bind({{data, type}, 0, name});
  }
  void post_use(bool /*got_data*/, soci::indicator* /*indicator*/) override {}
};

class vector_use final : public any_use<sized<soci::details::vector_use_type_backend>> {
 public:
  using any_use::any_use;

  void bind_by_pos(int& position, void* data, exchange_type type) override {
    bind({{data, type, true}, position++});
  }
  void bind_by_pos_bulk(int& position, void* data, exchange_type type, std::size_t begin,
                        std::size_t* end) override {
    bind({{data, type, true, begin, end}, position++});
  }
  void bind_by_name(const std::string& name, void* data, exchange_type type) override {
    bind({{data, type, true}, 0, name});
  }
  void bind_by_name_bulk(const std::string& name, void* data, exchange_type type, std::size_t begin,
                         std::size_t* end) override {
    bind({{data, type, true, begin, end}, 0, name});
  }
  [[nodiscard]] std::size_t length() const override { return source().length(); }
};

bool is_named(std::string_view parameter, std::string_view name) {
  return parameter.starts_with(':') && parameter.substr(1) == name;
}

void put_argument(detail::buffer& out, const argument& given, std::size_t run,
                  const flavour& habits) {
  const variable& source = given.source;
  const std::size_t place = source.is_vector ? source.begin + run : 0;
  if (given.indicators != nullptr && given.indicators[place] == soci::i_null) return out.put({});
  if (source.is_vector) {
    return source.with_vector([&](const auto& items) { put_variable(out, items[place], habits); });
  }
  if (const auto* handle = handle_value::behind(source.data, source.type)) return handle->put(out);
  with_plain_type(source.type, [&]<class T>(std::type_identity<T>) {
    put_variable(out, *static_cast<const T*>(source.data), habits);
  });
}

}  // namespace

std::unique_ptr<soci::details::standard_use_type_backend> arguments::make_use() {
  return std::make_unique<single_use>(*this);
}

std::unique_ptr<soci::details::vector_use_type_backend> arguments::make_vector_use() {
  return std::make_unique<vector_use>(*this);
}

void arguments::bind_to(const parsed_query* query) {
  query_ = query;
  matched_ = false;
}

void arguments::add(const argument& bound) {
  if (!given_.empty() && given_.front()->name.empty() != bound.name.empty()) {
    // SOCI's own words, which programs compare with.
    throw soci::soci_error{"Binding for use elements must be either by position or by name."};
  }
  const auto takes_it = [&](const std::string& each) { return is_named(each, bound.name); };
  if (!bound.name.empty() && !habits_.binds_by_occurrence && query_ != nullptr &&
      std::ranges::none_of(query_->parameters, takes_it)) {
    throw usage_error{fmt::format("the statement has no parameter :{}", bound.name)};
  }
  given_.insert(std::ranges::upper_bound(given_, bound.position, {}, &argument::position), &bound);
  matched_ = false;
}

void arguments::remove(const argument& bound) {
  // SOCI unbinds from the last to the first.
  given_.erase(std::find(given_.rbegin(), given_.rend(), &bound).base() - 1);
  matched_ = false;
}

void arguments::match() {
  const std::vector<std::string>& parameters = query_->parameters;
  by_name_.clear();
  if (given_.empty() || given_.front()->name.empty()) {
    if (given_.size() != parameters.size()) {
      throw usage_error{
          fmt::format("the statement takes {} parameter(s), but has {} use element(s)",
                      parameters.size(), given_.size())};
    }
  } else {
    for (const std::string& parameter : parameters) {
      const auto found = std::find_if(given_.rbegin(), given_.rend(), [&](const argument* each) {
        return is_named(parameter, each->name);
      });
      if (found == given_.rend()) {
        throw usage_error{fmt::format("the parameter {} has no use element", parameter)};
      }
      by_name_.push_back(*found);
    }
  }
  matched_ = true;
}

void arguments::put(detail::buffer& out, std::size_t run) {
  if (!matched_) match();
  const bool named = !given_.empty() && !given_.front()->name.empty();
  for (const argument* each : named ? by_name_ : given_) put_argument(out, *each, run, habits_);
}

}  // namespace larder::soci_backend
