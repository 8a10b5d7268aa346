#include "sql/sqlite/cursor.hpp"

#include <larder/errors.hpp>

#include "base/scope_exit.hpp"

namespace larder::sql::sqlite {

class open_selects::cursor final : public sql::cursor {
 public:
  cursor(open_selects& owner, const std::shared_ptr<compiled>& code) : owner_{owner}, code_{code} {}
  cursor(const cursor&) = delete;
  cursor& operator=(const cursor&) = delete;
  ~cursor() override { end(); }

  bool fetch(detail::row_set& rows, std::size_t bytes) override {
    rows = {};
    if (is_done_) return false;
    const auto code = code_.lock();
    if (!code) {
      throw transaction_aborted{
          "the select failed, or its connection was closed or inherited by fork, before all its "
          "rows were fetched; run it again"};
    }
    bool more = false;
    // At once, so that the last rows are not handed out under a lock that nobody needs.
    const base::scope_exit unlock{[&] {
      if (!more) end();
    }};
    more = code->read_rows(true, rows, bytes);
    is_done_ = !more;
    return true;
  }

 private:
  void end() {
    if (const auto code = code_.lock()) owner_.all_.remove(code);
  }

  open_selects& owner_;  // alive for as long as `code_` is
  std::weak_ptr<compiled> code_;
  bool is_done_ = false;
};

std::unique_ptr<sql::cursor> open_selects::open(std::shared_ptr<compiled> code) {
  auto opened = std::make_unique<cursor>(*this, code);
  all_.push_back(std::move(code));
  return opened;
}

}  // namespace larder::sql::sqlite
