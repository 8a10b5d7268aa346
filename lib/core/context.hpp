#pragma once

#include <larder/options.hpp>

#include "base/fork.hpp"
#include "core/conversation.hpp"
#include "core/pool.hpp"
#include "core/protocol.hpp"
#include "core/statements.hpp"
#include "core/tiers.hpp"
#include "sql/engine.hpp"

#include <atomic>
#include <list>
#include <memory>
#include <mutex>
#include <optional>
#include <string_view>

namespace larder::core {

/// The parts of one open database, in the order in which they depend on each other.
class context : public std::enable_shared_from_this<context> {
 public:
  static std::shared_ptr<context> open(std::string_view url, options given);

  const options settings;
  tiers cache;
  const std::unique_ptr<sql::engine> engine;
  const std::unique_ptr<protocol> consistency;
  pool connections;
  statements known;

  std::atomic<bool> caching{true};

  /// The process forked while a lock may have been held, so nothing here may be touched.
  std::atomic<bool> abandoned{false};

  /// Conversations that belong to threads. They end with the database, if not before.
  conversation& begin_conversation();
  void end_conversation(const conversation& ended);

 private:
  context(std::string_view url, options given);

  void check_scopes();
  void after_fork(bool quiet) noexcept;

  std::mutex conversations_lock_;
  std::list<conversation> conversations_;
  base::fork_watch fork_watch_;
};

}  // namespace larder::core
