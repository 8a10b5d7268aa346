#include <larder/soci.hpp>

#include "base/fork.hpp"
#include "soci_backend/session.hpp"

#include <map>
#include <mutex>

namespace larder {
namespace soci_backend {
namespace {

class factory final : public soci::backend_factory {
 public:
  explicit factory(std::weak_ptr<core::context> database) : database_{std::move(database)} {}

  [[nodiscard]] soci::details::session_backend* make_session(
      const soci::connection_parameters& parameters) const override {
    if (!parameters.get_connect_string().empty()) {
      throw usage_error{
          "larder::backend takes an empty connect string; give the URL to larder::database"};
    }
    std::shared_ptr<core::context> database = database_.lock();
    if (!database) {
      throw usage_error{"the larder::database has closed; keep it for as long as sessions connect"};
    }
    return new session{std::move(database)};
  }

 private:
  std::weak_ptr<core::context> database_;
};

}  // namespace
}  // namespace soci_backend

const soci::backend_factory& backend(const database& db) {
  // Never freed: even a closed session keeps a plain pointer to its factory, for `reconnect`.
  using key = std::weak_ptr<core::context>;
  static auto* const factories = new std::map<key, soci_backend::factory, std::owner_less<>>;
  static std::mutex lock;
  const base::call_guard guard;
  const std::lock_guard held{lock};
  return factories->try_emplace(db.context(), db.context()).first->second;
}

void with_native(soci::session& sql, detail::function_ref<void(soci::session&)> use) {
  const auto* wrapper = dynamic_cast<soci_backend::session*>(sql.get_backend());
  wrapper != nullptr ? wrapper->source()->lend(use) : use(sql);
}

}  // namespace larder
