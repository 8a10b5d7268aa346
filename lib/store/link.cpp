#include "store/link.hpp"

#include "base/text.hpp"

#include <libmemcached-1.0/memcached.h>

#include <algorithm>
#include <new>

namespace larder::store {

link::link(const address& where, std::chrono::milliseconds timeout)
    : handle_{memcached_create(nullptr)},
      result_{std::make_unique<memcached_result_st>()},
      timeout_{timeout} {
  if (handle_ == nullptr) throw std::bad_alloc{};
  memcached_result_create(handle_, result_.get());
  const auto milliseconds = static_cast<std::uint64_t>(timeout.count());
  memcached_behavior_set(handle_, MEMCACHED_BEHAVIOR_CONNECT_TIMEOUT, milliseconds);
  memcached_behavior_set(handle_, MEMCACHED_BEHAVIOR_POLL_TIMEOUT, milliseconds);
  memcached_behavior_set(handle_, MEMCACHED_BEHAVIOR_TCP_NODELAY, where.port != 0 ? 1 : 0);
  memcached_behavior_set(handle_, MEMCACHED_BEHAVIOR_SUPPORT_CAS, 1);
  memcached_behavior_set(handle_, MEMCACHED_BEHAVIOR_NOREPLY, 1);
  memcached_behavior_set(handle_, MEMCACHED_BEHAVIOR_BUFFER_REQUESTS, 1);
  if (where.port == 0) {
    memcached_server_add_unix_socket(handle_, where.host.c_str());
  } else {
    memcached_server_add(handle_, where.host.c_str(), where.port);
  }
}

link::~link() {
  // Closing sends "quit" and waits for the server to hang up, which a frozen one never does.
  memcached_behavior_set(handle_, MEMCACHED_BEHAVIOR_POLL_TIMEOUT, 0);
  memcached_result_free(result_.get());
  memcached_free(handle_);
}

bool link::fail(int code) {
  const auto reason = static_cast<memcached_return_t>(code);
  timed_out_ = reason == MEMCACHED_TIMEOUT || std::chrono::steady_clock::now() - began_ >= timeout_;
  problem_ = timed_out_ ? "no answer in time" : base::lower(memcached_strerror(handle_, reason));
  return false;
}

bool link::send(const command& order) {
  began_ = std::chrono::steady_clock::now();
  const auto& [action, key, value, ttl, cas] = order;
  memcached_return_t code = MEMCACHED_SUCCESS;
  if (action == verb::incr) {
    code = memcached_increment(handle_, key.data(), key.size(), 1, nullptr);
  } else if (action == verb::remove) {
    code = memcached_delete(handle_, key.data(), key.size(), 0);
  } else if (action == verb::add) {
    code = memcached_add(handle_, key.data(), key.size(), value.data(), value.size(), ttl, 0);
  } else if (action == verb::cas && cas != 0) {
    code = memcached_cas(handle_, key.data(), key.size(), value.data(), value.size(), ttl, 0, cas);
  } else {  // Also a cas on a server run with -C, whose ids are all zero.
    code = memcached_set(handle_, key.data(), key.size(), value.data(), value.size(), ttl, 0);
  }
  return code == MEMCACHED_SUCCESS || code == MEMCACHED_BUFFERED || fail(code);
}

bool link::flush() {
  const auto code = memcached_flush_buffers(handle_);
  return code == MEMCACHED_SUCCESS || fail(code);
}

bool link::ask(std::span<item* const> items) {
  began_ = std::chrono::steady_clock::now();
  keys_.resize(items.size());
  key_sizes_.resize(items.size());
  for (std::size_t i = 0; i < items.size(); ++i) {
    items[i]->found = false;
    keys_[i] = items[i]->key.data();
    key_sizes_[i] = items[i]->key.size();
  }
  const auto code = memcached_mget(handle_, keys_.data(), key_sizes_.data(), keys_.size());
  return code == MEMCACHED_SUCCESS || fail(code);
}

bool link::collect(std::span<item* const> items) {
  memcached_result_st* const result = result_.get();
  auto next = items.begin();
  memcached_return_t code = MEMCACHED_SUCCESS;
  while (memcached_fetch_result(handle_, result, &code) != nullptr) {
    // Answers come in the order asked. Any other key is the reply to some other request.
    const std::string_view key{memcached_result_key_value(result),
                               memcached_result_key_length(result)};
    next = std::find_if(next, items.end(), [&](const item* asked) { return asked->key == key; });
    if (next == items.end()) return fail(MEMCACHED_PROTOCOL_ERROR);
    item& answered = **next++;
    answered.found = true;
    answered.value.assign(memcached_result_value(result), memcached_result_length(result));
    answered.cas = memcached_result_cas(result);
  }
  if (code != MEMCACHED_END && code != MEMCACHED_NOTFOUND) return fail(code);
  code = memcached_last_error(handle_);
  return code == MEMCACHED_SUCCESS || fail(code);
}

std::size_t link::item_limit() {
  std::size_t limit = std::size_t{1} << 20U;
  const memcached_stat_fn note = [](const memcached_instance_st*, const char* name,
                                    std::size_t name_size, const char* text, std::size_t text_size,
                                    void* found) {
    const auto size = base::parse<std::size_t>({text, text_size});
    if (size && std::string_view{name, name_size} == "item_size_max") {
      *static_cast<std::size_t*>(found) = *size;
    }
    return MEMCACHED_SUCCESS;
  };
  memcached_behavior_set(handle_, MEMCACHED_BEHAVIOR_NOREPLY, 0);
  const auto code = memcached_stat_execute(handle_, "settings", note, &limit);
  memcached_behavior_set(handle_, MEMCACHED_BEHAVIOR_NOREPLY, 1);
  if (code != MEMCACHED_SUCCESS) memcached_quit(handle_);
  return limit;
}

}  // namespace larder::store
