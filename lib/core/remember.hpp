#pragma once

#include <larder/detail/function_ref.hpp>
#include <larder/detail/shape.hpp>

#include "core/caller.hpp"

#include <string_view>

namespace larder::core {

/// `request` is the name, then cache settings. `compute` writes the object as `form` reads it.
detail::object remember(caller& from, const detail::shape& form, std::string_view layout,
                        std::string_view request,
                        detail::function_ref<void(detail::buffer&)> compute);

/// Calls `then(first())`, and returns whether what `first` read stayed true throughout. False, with
/// `then` not called, if that read could not be cached.
bool read_at_one_moment(caller& from, detail::function_ref<detail::object()> first,
                        detail::function_ref<void(const detail::object&)> then);

}  // namespace larder::core
