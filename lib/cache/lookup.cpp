#include "cache/lookup.hpp"

#include <algorithm>
#include <utility>

namespace larder::cache {
namespace {

// Enough for a cold entry. More are needed only while writers keep moving its generation.
constexpr int most_rounds = 4;
constexpr std::size_t few_probes = 4;

}  // namespace

lookup::lookup(shared_tier& tier, const key_space& keys, std::span<probe* const> probes,
               knowledge known)
    : tier_{tier}, keys_{keys}, complete_at_{known.complete_at}, current_{keys, known.sums} {
  steps_.reserve(probes.size());
  for (probe* subject : probes) {
    subject->outcome = finding::unknown;
    steps_.push_back({subject});
  }
}

void lookup::run() {
  const auto open = [](const progress& step) { return step.subject->outcome == finding::unknown; };
  for (int round = 1; std::ranges::any_of(steps_, open); ++round) {
    store::batch requests = tier_.new_batch(keys_);
    for (progress& step : steps_) {
      if (open(step)) round == 1 ? ask_first(requests, step) : ask_again(requests, step);
    }
    const bool entries_only = round == 1 && !current_.awaits_any();
    const bool answered = entries_only ? requests.run_unproven() : requests.run();
    if (answered) current_.collect(requests);
    for (progress& step : steps_) {
      if (!open(step)) continue;
      if (answered) take_answers(requests, step);
      probe& subject = *step.subject;
      subject.outcome = answered ? judge(step, round == most_rounds) : finding::unreachable;
      if (subject.outcome == finding::hit || subject.outcome == finding::must_fill) {
        note_proven(subject.dependencies);
      }
    }
  }
}

void lookup::ask_for_entry(store::batch& requests, progress& step, std::uint64_t generation) {
  const probe& subject = *step.subject;
  step.key_generation = generation;
  if (subject.is_fragment) {
    step.entry_answer = requests.get(subject.placement, keys_.entry(nullptr, subject.request));
  } else if (generation != 0) {
    const dependency home{subject.dependencies.front().source, generation};
    step.entry_answer = requests.get(subject.placement, keys_.entry(&home, subject.request));
  }
}

/// All or none, since a miss must ask for whatever was assumed, in a round of its own.
void lookup::ask_or_assume(store::batch& requests, std::span<const dependency> dependencies) {
  const auto proven = [&](const dependency& each) { return tier_.proven_.of(keys_, each.source); };
  const bool all_proven =
      complete_at_ != 0 && std::ranges::all_of(dependencies, [&](const dependency& each) {
        return each.source.is_named() || proven(each) != 0;
      });
  for (const dependency& each : dependencies) {
    const std::uint64_t generation = all_proven ? proven(each) : 0;
    generation != 0 ? current_.assume({each.source, generation})
                    : current_.ask(requests, each.source);
  }
}

void lookup::note_proven(std::span<const dependency> dependencies) {
  for (const dependency& each : dependencies) {
    if (complete_at_ == 0 || each.source.is_named() || current_.is_assumed(each.source)) continue;
    tier_.proven_.note(keys_, each, complete_at_);
  }
}

void lookup::ask_first(store::batch& requests, progress& step) {
  const probe& subject = *step.subject;
  if (!subject.held.empty()) {
    for (const dependency& each : subject.held) current_.ask(requests, each.source);
    return;
  }
  ask_or_assume(requests, subject.dependencies);
  if (!subject.is_fragment) {
    const auto& guess = tier_.guess(subject.dependencies.front().source);
    return ask_for_entry(requests, step, guess.load(std::memory_order_relaxed));
  }
  const auto likely = tier_.fragment_dependencies_.get<std::vector<dependency>>(
      {0, base::bytes_of(subject.request)});
  if (likely) ask_or_assume(requests, *likely);
  ask_for_entry(requests, step, 0);
}

void lookup::ask_again(store::batch& requests, progress& step) {
  probe& subject = *step.subject;
  for (const dependency& each : subject.dependencies) {
    current_.seed_if_missing(requests, each.source, steps_.size() > few_probes);
    current_.ask(requests, each.source);
  }
  if (step.entry) {
    for (const dependency& each : step.entry->head.dependencies)
      current_.ask(requests, each.source);
    return;
  }
  if (subject.wants_lease && !std::exchange(step.lease_tried, true)) {
    const auto ttl = std::chrono::ceil<std::chrono::seconds>(tier_.settings_.fill_timeout).count();
    const std::string key = keys_.lease(subject.request);
    subject.lease = base::hex(base::random_word());
    requests.send(subject.placement,
                  {store::verb::add, key, subject.lease, static_cast<std::uint32_t>(ttl + 1)});
    step.lease_answer = requests.get(subject.placement, key);
  }
  // After the lease, since its last holder stores the entry before letting go.
  ask_for_entry(requests, step,
                subject.is_fragment ? 0 : current_.of(subject.dependencies.front().source));
}

void lookup::take_answers(store::batch& requests, progress& step) {
  probe& subject = *step.subject;
  if (const auto answer = std::exchange(step.lease_answer, {})) {
    const store::item& lease = requests[*answer];
    subject.holds_lease = !lease.found || lease.value == subject.lease;
    if (lease.found) subject.lease = lease.value;
  }
  const auto answer = std::exchange(step.entry_answer, {});
  if (!answer) return;
  step.fetched = true;
  step.entry.reset();
  if (!requests[*answer].found) return;
  step.item = std::move(requests[*answer].value);
  step.entry = parse_entry(step.item, tier_.settings_.max_entry_bytes, subject.dependencies);
  if (!step.entry || step.entry->head.request != subject.request) {
    tier_.events_.cache_error("a corrupt entry was ignored");
    step.entry.reset();
  }
}

bool lookup::all_current(std::span<const dependency> recorded) const {
  return std::ranges::all_of(recorded, [&](const dependency& each) {
    const std::uint64_t now = current_.of(each.source);
    return now != 0 &&
           (each.source.is_journal_sum() ? each.generation >= now : each.generation == now);
  });
}

finding lookup::judge(progress& step, bool last_round) {
  probe& subject = *step.subject;
  if (!subject.held.empty() && all_current(subject.held)) return finding::confirmed;
  subject.held.clear();

  bool all_known = true;
  for (dependency& each : subject.dependencies) {
    each.generation = current_.of(each.source);
    all_known = all_known && each.generation != 0 && !current_.is_assumed(each.source);
  }
  bool right_key = step.fetched;
  if (!subject.is_fragment) {
    const dependency& home = subject.dependencies.front();
    right_key = right_key && step.key_generation == home.generation;
    auto& guess = tier_.guess(home.source);
    if (guess.load(std::memory_order_relaxed) != home.generation) {
      guess.store(home.generation, std::memory_order_relaxed);
    }
  }

  if (step.entry && right_key) {
    const entry_head& head = step.entry->head;
    const auto asked = [&](const dependency& each) { return current_.was_asked(each.source); };
    const bool first_sight = !std::ranges::all_of(head.dependencies, asked);
    if (first_sight && !last_round) return finding::unknown;
    const bool expired = head.expires != 0 && head.expires <= unix_milliseconds();
    if (!expired && all_current(head.dependencies) && load_rows(step)) return finding::hit;
  }
  step.entry.reset();

  const bool settled = all_known && right_key && (step.lease_tried || !subject.wants_lease);
  if (!settled && !last_round) return finding::unknown;
  if (!all_known) return finding::unreachable;
  return step.lease_tried && !subject.holds_lease ? finding::being_filled : finding::must_fill;
}

bool lookup::load_rows(progress& step) {
  probe& subject = *step.subject;
  auto& [head, body] = *step.entry;
  std::string joined;
  if (head.chunk_count != 0) {
    store::batch requests = tier_.new_batch(keys_);
    for (std::uint32_t number = 0; number < head.chunk_count; ++number) {
      requests.get(subject.placement, keys_.chunk(head.chunks_id, number));
    }
    if (!requests.run()) return false;
    for (std::uint32_t number = 0; number < head.chunk_count; ++number) {
      const std::string sealed = std::move(requests[number].value);
      const auto chunk = unseal(sealed);
      if (!chunk) return false;
      if (number == 0) joined.reserve(head.packed_size != 0 ? head.packed_size : head.size);
      joined += *chunk;
    }
    body = joined;
  }
  if (!unpack_rows(head, body, subject.rows)) return false;
  subject.expires = head.expires;
  subject.dependencies = std::move(head.dependencies);
  if (subject.is_fragment) tier_.note_dependencies(subject);
  return true;
}

}  // namespace larder::cache
