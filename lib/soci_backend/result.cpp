#include "soci_backend/result.hpp"

#include "core/quick_hit.hpp"
#include "core/reads.hpp"
#include "core/writes.hpp"

namespace larder::soci_backend {
namespace {

constexpr std::size_t streamed_part = std::size_t{64} << 10U;

}  // namespace

void result::clear() noexcept {
  if (rest_ != nullptr) link_.finish(std::exchange(rest_, nullptr));
  shared_.reset();
  spent_.clear();
  headings_ = {};
  unread_ = detail::reader{{}};
  column_count_ = rows_left_ = batch_size_ = 0;
  own_.changed = 0;
}

void result::run(const parsed_query& query, std::string_view request, std::string_view arguments) {
  const detail::route to = link_.route();
  const core::glance first =
      query.is_select()
          ? core::quick_hit(to, {detail::shape_of<flat_rows::keep>().id(), request}, shared_)
          : core::glance::look_further;
  if (first != core::glance::hit) {
    run_further(to, query, request, arguments, first == core::glance::shadow);
  }
  start_on(shared_ ? flat_rows::in(shared_) : flat_rows{own_.rows, own_.heading_size});
}

void result::run_further(detail::route to, const parsed_query& query, std::string_view request,
                         std::string_view arguments, bool shadow) {
  core::caller from{to};
  const core::bound_sql sql{query.text, arguments, query.parameters.size()};
  own_.clear();
  if (!query.known) {
    core::run_script(from, sql, own_);
  } else if (!query.is_select()) {
    core::run_uncached(from, *query.known, {query.known->sql, arguments}, "it is not a select",
                       own_);
  } else {
    // A cursor keeps its connection, so where all share one it is the last resort.
    const std::size_t part = to.context->connections.has_one_connection()
                                 ? to.context->settings.max_entry_bytes + 1
                                 : streamed_part;
    const detail::shape& form = detail::shape_of<flat_rows::keep>();
    run_select(from, {form, {form.id(), request}, sql, {}, shadow, part}, query);
  }
}

void result::run_select(core::caller& from, const core::sql_read& request,
                        const parsed_query& query) {
  request_ = request.key.bytes;
  size_limit_ = from.database().settings.max_entry_bytes;
  std::string_view bypass;
  bool only_reads = false;
  if (from.talk().in_transaction()) {
    bypass = core::view_for(from).bypass;
  } else if (standing_.holds_for(from)) {
    bypass = standing_.plan->analysed.bypass;
    only_reads = standing_.plan->analysed.only_reads;
  } else if (link_.too_large().has(request_)) {
    bypass = "the result is over max_entry_bytes";
  }
  if (bypass.empty()) {
    core::read_result found = core::read(from, request);
    shared_ = std::move(found.value);
    own_.rest = std::move(found.rest);
    own_.changed = found.changed;
    standing_ = std::move(found.standing);
  } else {
    core::run_uncached(from, *query.known,
                       {.sql = query.known->sql,
                        .arguments = request.sql.arguments,
                        .stream_after = request.stream_after,
                        .only_reads = only_reads},
                       bypass, own_);
  }
  rest_ = link_.hold(std::move(own_.rest));
  bytes_read_ = shared_ ? flat_rows::in(shared_).size() : own_.rows.bytes.size();
  note_size();
}

void result::note_size() {
  if (bytes_read_ > size_limit_) {
    link_.too_large().add(request_);
  } else if (rest_ == nullptr) {
    link_.too_large().remove(request_);
  }
}

void result::start_on(const flat_rows& rows) {
  headings_ = rows.headings;
  column_count_ = rows.column_count;
  rows_left_ = rows.row_count;
  unread_ = detail::reader{rows.cells};
}

bool result::read_on() {
  if (rest_ == nullptr) return false;
  const core::caller from{link_.route()};
  auto part = std::make_shared<detail::row_set>();
  bool more = false;
  const base::scope_exit at_the_end{[&] {
    if (!more) link_.finish(std::exchange(rest_, nullptr));
    note_size();
  }};
  more = rest_->fetch(*part, streamed_part);
  if (!more) return false;
  bytes_read_ += flat_rows{*part}.cells.size();
  if (batch_size_ > 0) spent_.push_back(std::move(shared_));
  start_on(flat_rows{*part});
  shared_ = std::move(part);
  return true;
}

void result::next_batch(std::size_t wanted) {
  batch_.clear();
  spent_.clear();
  batch_size_ = 0;
  while (batch_size_ < wanted && (rows_left_ > 0 || read_on())) {
    const std::size_t count = std::min(wanted - batch_size_, rows_left_);
    const std::size_t before = batch_.size();
    batch_.resize(before + count * column_count_);
    for (value& each : std::span{batch_}.subspan(before)) each = unread_.next();
    batch_size_ += count;
    rows_left_ -= count;
  }
}

result::heading result::column(std::size_t index) const {
  detail::reader in{headings_};
  in.take_values(2 * index);
  return {in.next().bytes(), in.next().bytes()};
}

}  // namespace larder::soci_backend
