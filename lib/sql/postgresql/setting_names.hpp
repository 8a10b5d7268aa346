#pragma once

// The server cannot list custom settings, so their names are taken from the code that uses them.

#include <set>
#include <string>
#include <string_view>

namespace larder::sql::postgresql {

/// Whether it has the form of a setting's name. A custom one has a dot: `app.tenant`.
bool is_setting(std::string_view name);
bool is_custom_setting(std::string_view name);

/// Takes the next run of letters, digits and dots from `rest`.
std::string_view next_run(std::string_view& rest);

/// Adds the settings that some code, in any language, seems to set or read.
void add_settings_named_in(std::string_view code, std::set<std::string>& settings);

}  // namespace larder::sql::postgresql
