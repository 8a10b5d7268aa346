#pragma once

#include <concepts>
#include <memory>
#include <type_traits>
#include <utility>

namespace larder::detail {

template <class Signature>
class function_ref;

/// A callable that is borrowed for the length of one call, with no allocation.
template <class Result, class... Args>
class function_ref<Result(Args...)> {
 public:
  template <class Function>
  requires(!std::same_as<Function, function_ref>) function_ref(const Function& function)
      : function_{std::addressof(function)}, call_{[](const void* target, Args... args) -> Result {
          return (*static_cast<const Function*>(target))(std::forward<Args>(args)...);
        }} {}

  Result operator()(Args... args) const { return call_(function_, std::forward<Args>(args)...); }

 private:
  const void* function_;
  Result (*call_)(const void*, Args...);
};

}  // namespace larder::detail
