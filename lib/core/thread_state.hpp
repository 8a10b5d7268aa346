#pragma once

#include <cstdint>
#include <memory>
#include <vector>

namespace larder::core {

class context;
class conversation;
class recording;

/// What this thread is in the middle of, on any database.
class thread_state {
 public:
  static thread_state& get() { return own != nullptr ? *own : make(); }

  /// Whether a hit needs to tell nobody, and no transaction can be open.
  [[nodiscard]] bool is_plain() const { return remembering == nullptr && bindings_.empty(); }

  /// The conversation that this thread's calls on `database` belong to, or null.
  conversation* bound_to(const context& database);
  conversation& bind(context& database);
  void unbind(context& database);

  /// True for about that share of the calls.
  bool draw(double fraction);

  recording* remembering = nullptr;  ///< The innermost `remember`.

 private:
  struct binding {
    std::weak_ptr<context> owner;
    const context* database;
    conversation* talk;
  };
  struct ending;

  static thread_state& make();
  static constinit thread_local thread_state* own;

  std::vector<binding> bindings_;
  std::uint64_t random_ = 0;
};

}  // namespace larder::core
