#pragma once

#include "cache/counter.hpp"

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace larder::core {

/// The ledger as memcached holds it. It says that every commit from the start of `epoch` up to
/// `mark` has had its bumps, and lists the latest, so that other processes can apply them to their
/// in-process tiers without asking about each entry.
struct ledger_item {
  std::uint64_t epoch = 0;
  std::uint64_t mark = 0;
  std::uint64_t bump_count = 0;               ///< In this epoch.
  std::vector<std::uint64_t> latest_bumps{};  ///< Counter ids, oldest first.

  static ledger_item new_epoch(std::uint64_t mark);

  /// Nothing if the bytes are not a ledger.
  static std::optional<ledger_item> parse(std::string_view bytes);
  [[nodiscard]] std::string bytes() const;

  void advance(std::uint64_t to_mark, std::span<const cache::counter> bumped);

  /// The bumps that followed `earlier`; nothing if they are no longer all listed.
  [[nodiscard]] std::optional<std::span<const std::uint64_t>> bumps_since(
      const ledger_item& earlier) const;

  friend bool operator==(const ledger_item&, const ledger_item&) = default;
};

}  // namespace larder::core
