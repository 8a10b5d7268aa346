#pragma once

#include "base/hash.hpp"
#include "cache/counter.hpp"
#include "store/cluster.hpp"

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

namespace larder::cache {

/// The memcached keys of one cache identity: a database, a fleet, a prefix, a set of scopes and a
/// format. All are generated ASCII, and under 200 bytes.
///
///     larder:<identity>:posts:Object                       a namespace's generation
///     larder:<identity>:posts:row:<key hash>               a row's
///     larder:<identity>:posts:Object:<generation>:<hash>   an entry
class key_space {
 public:
  /// `layout` stands for whatever else changes which counters a write bumps.
  key_space(std::shared_ptr<const store::fleet> members, std::string_view prefix,
            std::string_view database, std::string_view layout);

  [[nodiscard]] const store::fleet& fleet() const { return *fleet_; }
  [[nodiscard]] std::uint64_t identity() const { return identity_; }

  [[nodiscard]] std::string of(const counter& source) const;

  /// `home` is the namespace that the entry lives in, or null for a remembered object.
  [[nodiscard]] std::string entry(const dependency* home, const base::digest& request) const;
  [[nodiscard]] std::string lease(const base::digest& request) const;
  [[nodiscard]] std::string chunk(std::uint64_t chunks_id, std::uint32_t number) const;
  [[nodiscard]] std::string ledger() const { return start_ + "ledger"; }

 private:
  std::shared_ptr<const store::fleet> fleet_;
  std::uint64_t identity_;
  std::string start_;
  std::string named_start_;
};

}  // namespace larder::cache
