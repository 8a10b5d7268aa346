#include "soci_backend/result.hpp"

#include "core/quick_hit.hpp"
#include "core/reads.hpp"
#include "core/writes.hpp"

namespace larder::soci_backend {
namespace {

constexpr std::size_t streamed_part = std::size_t{64} << 10U;

/// Entries stay in the flat form, since only `into` knows the types that are wanted.
detail::decoded keep_flat(const detail::row_set& rows) {
  return {std::make_shared<const detail::row_set>(rows), sizeof rows + rows.bytes.size()};
}

const detail::row_set& rows_in(const detail::object& kept) {
  return *static_cast<const detail::row_set*>(kept.get());
}

}  // namespace

void result::clear() noexcept {
  if (own_.rest) link_.finish(own_.rest);
  shared_.reset();
  spent_.clear();
  headings_ = {};
  unread_ = detail::reader{{}};
  column_count_ = rows_left_ = batch_size_ = 0;
  changed_ = 0;
}

void result::run(const parsed_query& query, std::string_view request, std::string_view arguments) {
  const detail::route to = link_.route();
  const core::glance first =
      query.is_select()
          ? core::quick_hit(to, {detail::shape_of<keep_flat>().id(), request}, shared_)
          : core::glance::look_further;
  if (first != core::glance::hit) {
    run_further(to, query, request, arguments, first == core::glance::shadow);
  }
  start_on(shared_ ? rows_in(shared_) : own_.rows);
}

void result::run_further(detail::route to, const parsed_query& query, std::string_view request,
                         std::string_view arguments, bool shadow) {
  core::caller from{to};
  const core::bound_sql sql{query.text, arguments, query.parameters.size()};
  // A cursor keeps its connection, so where all share one it is the last resort.
  const std::size_t part = to.context->connections.has_one_connection()
                               ? to.context->settings.max_entry_bytes + 1
                               : streamed_part;
  if (query.is_select() && !to.conversation->in_transaction()) {
    const detail::shape& form = detail::shape_of<keep_flat>();
    core::read_result found = core::read(from, {form, {form.id(), request}, sql, {}, shadow, part});
    shared_ = std::move(found.value);
    own_.rest = std::move(found.rest);
    changed_ = found.changed;
    return;
  }
  own_ = {};
  if (query.known) {
    const std::string_view reason =
        query.is_select() ? core::view_for(from).bypass : "it is not a select";
    core::run_uncached(from, *query.known,
                       {.sql = query.known->sql, .arguments = arguments, .stream_after = part},
                       reason, own_);
  } else {
    core::run_script(from, sql, own_);
  }
  changed_ = own_.changed;
}

void result::start_on(const detail::row_set& rows) {
  headings_ = rows.bytes.view();
  column_count_ = rows.column_count;
  rows_left_ = rows.row_count;
  unread_ = detail::reader{headings_};
  for (std::size_t i = 0; i < 2 * column_count_; ++i) unread_.next();
}

bool result::read_on() {
  if (!own_.rest) return false;
  const core::caller from{link_.route()};
  auto part = std::make_shared<detail::row_set>();
  bool more = false;
  const base::scope_exit at_the_end{[&] {
    if (!more) link_.finish(own_.rest);
  }};
  more = own_.rest->fetch(*part, streamed_part);
  if (!more) return false;
  if (batch_size_ > 0) spent_.push_back(std::move(shared_));
  shared_ = std::move(part);
  start_on(rows_in(shared_));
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
  for (std::size_t i = 0; i < 2 * index; ++i) in.next();
  return {in.next().bytes(), in.next().bytes()};
}

}  // namespace larder::soci_backend
