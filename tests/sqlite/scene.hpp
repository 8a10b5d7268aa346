#pragma once

// What the tests of this folder share.

#include "support/sqlite_database.hpp"
#include "support/story.hpp"

#include <string>
#include <vector>

namespace scene {

using namespace support;
using enum step::kind;
using enum step::actor;

inline constexpr const char* top = "SELECT label FROM shelves WHERE id = 1";
inline constexpr const char* low = "SELECT label FROM shelves WHERE id = 2";
inline constexpr const char* relabel = "UPDATE shelves SET label = 'high' WHERE id = 1";

/// One kind of store, in each journal mode.
inline std::vector<setup> both_modes(store cache) {
  return {{engine::sqlite_wal, cache}, {engine::sqlite_journal, cache}};
}

inline std::string path_of(const world& place) {
  return dynamic_cast<sqlite_database&>(place.data()).path();
}

}  // namespace scene
