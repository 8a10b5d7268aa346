#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <unordered_map>

namespace larder::cache {

/// The name of one generation: a namespace's, a row's or a scope's. It is the same in every process
/// and every build. Two things with one id only invalidate each other.
class counter {
 public:
  static counter object(std::string_view table);
  static counter objects(std::string_view table);
  static counter named(std::string_view name);
  static counter schema();

  /// Families, with one counter for each key or value: see `member`.
  static counter rows(std::string_view table);
  static counter scopes(std::string_view table, std::string_view column);
  static counter unique_values(std::string_view table, std::string_view column);
  static counter journal_sums();
  [[nodiscard]] counter member(std::uint64_t value_hash) const;

  /// The counter that an entry recorded.
  static counter restore(std::string_view label, std::uint64_t id);

  /// A counter known only by its id, which is enough inside the process.
  static counter unlabelled(std::uint64_t id);

  [[nodiscard]] std::uint64_t id() const { return id_; }

  /// Such as `posts:Objects`. A family's ends in a colon.
  [[nodiscard]] std::string_view label() const { return *label_; }
  [[nodiscard]] bool is_member() const { return label().ends_with(':'); }
  [[nodiscard]] bool is_scope() const { return label().ends_with(":Objects:"); }
  [[nodiscard]] bool is_named() const { return label() == named_label; }

  /// Its generation comes from the database, not from memcached, and only rises. So an entry holds
  /// for a reader whose own is no higher.
  [[nodiscard]] bool is_journal_sum() const { return label() == journal_label; }

  /// The label, and for the member of a family its id.
  void append_name(std::string& out) const;

 private:
  static constexpr std::string_view named_label = "namespace:";
  static constexpr std::string_view journal_label = "journal:";

  counter(const std::string* label, std::uint64_t id) : label_{label}, id_{id} {}
  static counter labelled(std::string_view label);

  const std::string* label_;
  std::uint64_t id_;
};

/// A counter and its generation, noted before the data was read. Zero if memcached did not say.
struct dependency {
  counter source;
  std::uint64_t generation = 0;
};

/// The generations of the journal's sums as one sample found them, by their counters' ids.
using journal_sums = std::unordered_map<std::uint64_t, std::uint64_t>;

}  // namespace larder::cache
