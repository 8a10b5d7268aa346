#include "soci_backend/intos.hpp"

#include "soci_backend/blobs.hpp"
#include "soci_backend/cells.hpp"
#include "soci_backend/variable.hpp"

#include <fmt/core.h>

namespace larder::soci_backend {
namespace {

/// Where one column goes.
class destination {
 public:
  destination(const result& rows, const flavour& habits) : rows_{rows}, habits_{habits} {}

  void define(int& position, const variable& into) {
    column_ = static_cast<std::size_t>(position++ - 1);
    target_ = into;
  }

  [[nodiscard]] const variable& target() const { return target_; }

  void fill_one(soci::indicator* indicator) const {
    const value* cell = cell_in(0, indicator);
    if (cell == nullptr) return;
    const cell_reader reader{rows_, column_, habits_, false};
    if (auto* handle = handle_value::behind(target_.data, target_.type)) {
      return handle->take(*cell, reader);
    }
    with_plain_type(target_.type, [&]<class T>(std::type_identity<T>) {
      reader.read(*cell, *static_cast<T*>(target_.data));
    });
  }

  void fill_vector(soci::indicator* indicators) const {
    const cell_reader reader{rows_, column_, habits_, true};
    target_.with_vector([&](auto& items) {
      for (std::size_t row = 0; row < rows_.batch_size(); ++row) {
        const std::size_t place = target_.begin + row;
        const value* cell = cell_in(row, indicators != nullptr ? indicators + place : nullptr);
        if (cell != nullptr) reader.read(*cell, items.at(place));
      }
    });
  }

 private:
  /// Sets the indicator. Null for NULL, which leaves the variable as it is.
  const value* cell_in(std::size_t row, soci::indicator* indicator) const {
    if (column_ >= rows_.column_count()) {
      throw usage_error{fmt::format("there are more into elements than the {} column(s) selected",
                                    rows_.column_count())};
    }
    const value& cell = rows_.cell(row, column_);
    if (indicator != nullptr) {
      *indicator = cell.is_null() ? soci::i_null : soci::i_ok;
    } else if (cell.is_null()) {
      // SOCI's own words, which programs compare with.
      throw soci::soci_error{"Null value fetched and no indicator defined."};
    }
    return cell.is_null() ? nullptr : &cell;
  }

  const result& rows_;
  const flavour& habits_;
  std::size_t column_ = 0;
  variable target_;
};

class single_into final : public soci::details::standard_into_type_backend {
 public:
  single_into(const result& rows, const flavour& habits) : to_{rows, habits} {}

  void define_by_pos(int& position, void* data, exchange_type type) override {
    to_.define(position, {data, type});
  }
  void pre_fetch() override {}
  void post_fetch(bool got_data, bool /*from_fetch*/, soci::indicator* indicator) override {
    if (got_data) to_.fill_one(indicator);
  }
  void clean_up() override {}

 private:
  destination to_;
};

class vector_into final : public sized<soci::details::vector_into_type_backend> {
 public:
  vector_into(const result& rows, const flavour& habits) : to_{rows, habits} {}

  void define_by_pos(int& position, void* data, exchange_type type) override {
    to_.define(position, {data, type, true});
  }
  void define_by_pos_bulk(int& position, void* data, exchange_type type, std::size_t begin,
                          std::size_t* end) override {
    to_.define(position, {data, type, true, begin, end});
  }
  void pre_fetch() override {}
  void post_fetch(bool got_data, soci::indicator* indicators) override {
    if (got_data) to_.fill_vector(indicators);
  }
  void clean_up() override {}

  [[nodiscard]] std::size_t length() const override { return to_.target().length(); }

  void resize(std::size_t rows) override {
    const variable& target = to_.target();
    if (target.end != nullptr) {
      *target.end = target.begin + rows;
    } else {
      target.with_vector([&](auto& items) { items.resize(rows); });
    }
  }

 private:
  destination to_;
};

}  // namespace

std::unique_ptr<soci::details::standard_into_type_backend> make_into(const result& rows,
                                                                     const flavour& habits) {
  return std::make_unique<single_into>(rows, habits);
}

std::unique_ptr<soci::details::vector_into_type_backend> make_vector_into(const result& rows,
                                                                          const flavour& habits) {
  return std::make_unique<vector_into>(rows, habits);
}

}  // namespace larder::soci_backend
