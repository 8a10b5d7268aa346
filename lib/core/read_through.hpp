#pragma once

#include <larder/detail/function_ref.hpp>
#include <larder/detail/shape.hpp>
#include <larder/inspection.hpp>

#include "cache/local_entry.hpp"
#include "cache/shared_tier.hpp"
#include "core/context.hpp"
#include "core/protocol.hpp"
#include "core/settings.hpp"

#include <optional>
#include <span>
#include <string_view>
#include <vector>

namespace larder::core {

/// One entry that a read wants.
struct wanted : cache::probe {
  cache::local_key key;
  std::string_view arguments;  ///< With `read_terms::what`, all that names it in memcached.
  bool shadow = false;
  bool is_quick_refill = false;  ///< The process had it, and its last fill was quick.

  // A fill sets `rows`, and may set these and add to `dependencies`.
  std::string_view unstorable;  ///< A literal.
  cache::clock::time_point ends = cache::never;

  detail::object value;
  std::optional<origin> source;  ///< Set once `value` is.
  std::uint64_t hit_checksum = 0;
  std::vector<cache::dependency> recorded;  ///< Those of the copy that `held` is from.
};

/// What all the entries of one read have in common.
struct read_terms {
  const detail::shape& form;
  std::string_view what;  ///< The SQL, or a remembered type's layout.
  sql::connection_state state;
  const entry_settings& settings;
  const table_limits& limits;
  tally& counts;
};

/// The one read path. It looks for each entry in the process, then in memcached, has the rest
/// filled, and stores them. Generations are noted before the fill, so a write that races with it
/// leaves an entry that is already out of date, never one that looks current.
class read_through {
 public:
  using filler = detail::function_ref<void(std::span<wanted* const>)>;

  read_through(context& database, const view& trusted, const read_terms& terms)
      : database_{database}, cache_{database.cache}, view_{trusted}, terms_{terms} {}

  /// Each entry comes with its dependencies, and with `wants_lease` if it is the only one and its
  /// fill may be slow.
  void run(std::span<wanted> entries, filler fill);

 private:
  [[nodiscard]] bool must_poll(const cache::dependency& each) const;
  [[nodiscard]] std::vector<cache::probe*> open_probes() const;
  void drop_answered();

  void look_in_process(wanted& entry);
  cache::flights::ticket wait_for_threads();
  [[nodiscard]] bool is_worth_sharing(const wanted& entry) const;
  void look_in_memcached();
  void name_in_memcached(wanted& entry) const;
  void note_poll(const wanted& entry) const;
  void take_finding(wanted& entry);
  void answer(wanted& entry, origin source, std::span<const cache::dependency> dependencies);

  void fill_and_store(filler fill);
  bool keep(wanted& entry);
  bool keep_in_process(wanted& entry, detail::decoded content);
  void check_shadow(wanted& entry);

  context& database_;
  tiers& cache_;
  const view& view_;
  const read_terms& terms_;
  std::vector<wanted*> open_;
  bool filled_quickly_ = false;
  cache::clock::time_point began_;  // before memcached was asked
};

}  // namespace larder::core
