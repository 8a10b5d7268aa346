#include "core/recording.hpp"

#include "core/thread_state.hpp"

#include <algorithm>
#include <utility>

namespace larder::core {
namespace {

constexpr std::size_t most_dependencies = 50'000;

}  // namespace

recording::recording(const context& database)
    : database_{database}, outer_{std::exchange(thread_state::get().remembering, this)} {}

recording::~recording() {
  thread_state::get().remembering = outer_;
}

void recording::note(const context& database, std::span<const cache::dependency> read,
                     cache::clock::time_point expires) {
  recording* inner = thread_state::get().remembering;
  if (inner == nullptr || !inner->spoiled_.empty()) return;
  if (&inner->database_ != &database) return spoil("it read another database");
  inner->expires_ = std::min(inner->expires_, expires);
  auto& all = inner->dependencies_;
  for (const cache::dependency& each : read) {
    const auto [place, is_new] = inner->places_.try_emplace(each.source.id(), all.size());
    if (is_new) all.push_back(each);
    std::uint64_t& noted = all[place->second].generation;
    if (noted != each.generation)
      noted = each.source.is_journal_sum() ? std::min(noted, each.generation) : 0;
  }
  if (all.size() > most_dependencies) spoil("it read more than 50,000 rows and scopes by key");
}

void recording::spoil(std::string_view why) noexcept {
  for (recording* open = thread_state::get().remembering; open != nullptr; open = open->outer_) {
    if (open->spoiled_.empty()) open->spoiled_ = why;
  }
}

}  // namespace larder::core
