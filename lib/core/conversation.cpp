#include "core/conversation.hpp"

#include <larder/errors.hpp>

#include <utility>

namespace larder::core {

std::unique_ptr<conversation> conversation::for_session(pool& source) {
  auto talk = std::make_unique<conversation>(source, !source.has_one_connection());
  if (source.has_one_connection()) talk->last_insert_id_ = 0;
  talk->connection();
  talk->settle();
  return talk;
}

sql::connection& conversation::connection() {
  if (is_connected()) line_.connection->check_line();
  if (is_connected() && !line_.connection->usable()) {
    const bool lost_something = in_transaction_ || has_own_state_ || has_own_settings_;
    hang_up();
    if (lost_something) {
      throw transaction_aborted{
          "the connection was lost or inherited by fork, and with it any transaction, setting and "
          "temporary table"};
    }
  }
  if (!is_connected()) {
    line_ = dedicated_ ? source_.open() : source_.take();
    state_ = source_.has_changing_defaults() ? line_.connection->state() : source_.state();
    if (last_insert_id_) line_.connection->swap_last_insert_id(*last_insert_id_);
  }
  return *line_.connection;
}

void conversation::settle() noexcept {
  if (!is_connected()) return;
  sql::connection& used = *line_.connection;
  if (used.usable()) in_transaction_ = used.in_transaction();
  is_streaming_ = used.usable() && used.is_streaming();
  if (in_transaction_ || is_streaming_ || transact_depth > 0) return;
  try {
    if (used.usable()) {
      if (source_.has_one_connection()) source_.adopt_state_of(used);
      const std::uint64_t before = std::exchange(state_, used.state()).digest;
      // Another thread may have changed the pool's state meanwhile; this one will follow.
      has_own_state_ =
          state_.digest != source_.state().digest && (has_own_state_ || state_.digest != before);
    }
  } catch (const std::exception&) {
    state_ = {0, "the connection's state could not be read"};
    has_own_state_ = true;
  }
  if (!dedicated_ && !has_own_state_) hang_up();
}

void conversation::forget_transaction() {
  in_transaction_ = false;
}

void conversation::take_over(conversation& other) {
  line_ = std::move(other.line_);
  state_ = other.state_;
  in_transaction_ = std::exchange(other.in_transaction_, false);
  has_own_state_ = std::exchange(other.has_own_state_, false);
}

void conversation::note_setting(const std::string& name, const sql::statement& setting) {
  if (dedicated_) {
    has_own_settings_ = true;
  } else if (in_transaction_ || has_own_state_) {
    line_.spoiled = true;
  } else {
    source_.spread(name, setting, line_);
    source_.adopt_state_of(*line_.connection);
  }
}

void conversation::hang_up() noexcept {
  if (!is_connected()) return;
  if (last_insert_id_) line_.connection->swap_last_insert_id(*last_insert_id_);
  line_.spoiled = line_.spoiled || has_own_state_;
  if (!dedicated_) source_.give_back(std::move(line_));
  line_ = {};
  in_transaction_ = is_streaming_ = has_own_state_ = has_own_settings_ = false;
}

}  // namespace larder::core
