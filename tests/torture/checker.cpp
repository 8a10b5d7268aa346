#include "torture/checker.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace torture {
namespace {

// A write that began in an outage may commit some time after it.
constexpr std::chrono::seconds aftermath{1};

}  // namespace

checker::checker(board& shared, const own_writes* own, std::string_view name, question asked)
    : board_{shared}, of_database_{own == nullptr}, name_{name}, asked_{asked} {
  const bool has_grace = shared.has_grace_period && own != nullptr;
  if (has_grace) began_ = clock::now();
  for (row_id id = asked.first; id < asked.first + asked.count; ++id) {
    const row_record& row = shared.rows[id];
    promised_in_outage_[id] =
        has_grace ? std::max(row.aged.load(), (*own)[id].load()) : row.seen.load();
    promised_[id] = std::max(promised_in_outage_[id], row.seen_by_larder.load());
  }
}

template <class Problem>
void checker::judge(Problem problem) {
  if (!of_database_) ++board_.reads;
  std::string found = problem(promised_);
  if (found.empty()) return;
  if (board_.has_grace_period && board_.cache_was_out_since(began_ - aftermath)) {
    found = problem(promised_in_outage_);
  }
  if (found.empty()) {
    ++board_.reads_within_grace;
  } else {
    board_.fail(of_database_ ? board_.lost_writes : board_.stale_reads,
                fmt::format("{} {}", name_, found));
  }
}

void checker::expect(std::span<const item> found) {
  for (const item& row : found) {
    if (was_written(row) && std::ranges::count(found, row.id, &item::id) == 1) continue;
    return board_.fail(
        board_.other_failures,
        fmt::format("{} gave ({}), which is repeated, not asked for or not committed", name_,
                    values_of(row)));
  }
  judge([&](const floors& least) { return first_stale(found, least); });
  for (const item& row : found) board_.rows[static_cast<row_id>(row.id)].note_visible(row.number);
}

void checker::expect_count(std::int64_t found) {
  judge([&](const floors& least) -> std::string {
    std::int64_t fewest = 0;
    std::int64_t most = 0;
    for (row_id id = asked_.first; id < asked_.first + asked_.count; ++id) {
      const possibilities row = possible(id, least[id]);
      fewest += row.does_not ? 0 : 1;
      most += row.matches ? 1 : 0;
    }
    if (fewest <= found && found <= most) return {};
    return fmt::format("counted {} rows, where {} to {} were committed", found, fewest, most);
  });
}

checker::possibilities checker::possible(row_id id, version floor) const {
  row_record& row = board_.rows[id];
  possibilities result;
  for (version number = floor; number <= row.offered; ++number) {
    (asked_.matches(row.at(number)) ? result.matches : result.does_not) = true;
  }
  return result;
}

bool checker::was_written(const item& row) const {
  const auto id = static_cast<row_id>(row.id);
  if (id < asked_.first || id >= asked_.first + asked_.count) return false;
  row_record& record = board_.rows[id];
  if (row.number < 1 || row.number > record.offered) return false;
  const row_state state = record.at(row.number);
  return asked_.matches(state) && row == item_of(id, row.number, state);
}

std::string checker::first_stale(std::span<const item> found, const floors& least) const {
  std::array<version, row_count> given{};
  for (const item& row : found) given[static_cast<row_id>(row.id)] = row.number;
  for (row_id id = asked_.first; id < asked_.first + asked_.count; ++id) {
    if (given[id] != 0 ? given[id] >= least[id] : possible(id, least[id]).does_not) continue;
    return fmt::format(
        "gave {} of row {}, though version {} was committed (by {}) before it began",
        given[id] != 0 ? fmt::format("version {}", given[id]) : "no version", id, least[id],
        board_.rows[id].at(least[id]).load().by_larder ? "larder" : "another program");
  }
  return {};
}

}  // namespace torture
