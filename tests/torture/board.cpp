#include "torture/board.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <system_error>

namespace torture {

static_assert(std::atomic<row_state>::is_always_lock_free &&
              std::atomic<clock::time_point>::is_always_lock_free);

void raise_to(std::atomic<version>& value, version least) {
  for (version old = value; old < least && !value.compare_exchange_weak(old, least);) {
  }
}

void row_record::note_visible(version number) {
  raise_to(seen, number);
  if (at(number).load().by_larder) raise_to(seen_by_larder, number);
}

std::shared_ptr<board> board::open(const std::string& path) {
  const int file = ::open(path.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0600);
  void* memory = ftruncate(file, sizeof(board)) == 0
                     ? mmap(nullptr, sizeof(board), PROT_READ | PROT_WRITE, MAP_SHARED, file, 0)
                     : MAP_FAILED;
  const int problem = errno;
  close(file);
  if (memory == MAP_FAILED) throw std::system_error{problem, std::generic_category(), path};
  return {static_cast<board*>(memory), [](board* mapped) { munmap(mapped, sizeof(board)); }};
}

void board::fail(std::atomic<std::uint64_t>& count, std::string_view what) const {
  constexpr std::uint64_t most_printed = 5;
  ++count;
  if (failures() <= most_printed) fmt::print(stderr, "FAILED at read {}: {}\n", reads.load(), what);
}

bool board::cache_was_out_since(clock::time_point then) const {
  const auto lacks_one = [](const worker_record& each) { return each.missing_servers != 0; };
  return std::ranges::any_of(workers, lacks_one) || cache_outage.since(then);
}

}  // namespace torture
