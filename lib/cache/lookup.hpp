#pragma once

#include "cache/entry_format.hpp"
#include "cache/generations.hpp"
#include "cache/key_space.hpp"
#include "cache/shared_tier.hpp"
#include "store/batch.hpp"

#include <optional>
#include <span>
#include <string>
#include <vector>

namespace larder::cache {

/// One look-up of some probes, in rounds of one batch each. The first round asks for the counters
/// and for the entry under a guessed generation, which settles a hit. Later rounds seed counters,
/// take leases, and fetch what a wrong guess missed.
class lookup {
 public:
  lookup(shared_tier& tier, const key_space& keys, std::span<probe* const> probes, knowledge known);

  void run();

 private:
  struct progress {
    probe* subject;
    std::uint64_t key_generation = 0;  // the one under which the entry was last asked for
    std::optional<std::size_t> entry_answer{};
    std::optional<std::size_t> lease_answer{};
    std::string item{};
    std::optional<parsed_entry> entry{};
    bool fetched = false;
    bool lease_tried = false;
  };

  void ask_first(store::batch& requests, progress& step);
  void ask_or_assume(store::batch& requests, std::span<const dependency> dependencies);
  void note_proven(std::span<const dependency> dependencies);
  void ask_again(store::batch& requests, progress& step);
  void ask_for_entry(store::batch& requests, progress& step, std::uint64_t generation);
  void take_answers(store::batch& requests, progress& step);
  finding judge(progress& step, bool last_round);
  [[nodiscard]] bool all_current(std::span<const dependency> recorded) const;
  bool load_rows(progress& step);

  shared_tier& tier_;
  const key_space& keys_;
  tick complete_at_;
  generations current_;
  std::vector<progress> steps_;
};

}  // namespace larder::cache
