#include "sql/postgresql/engine.hpp"

#include <larder/install.hpp>

#include "sql/postgresql/connection.hpp"
#include "sql/postgresql/line.hpp"
#include "sql/postgresql/pipeline.hpp"
#include "sql/postgresql/sampler.hpp"

namespace larder::sql::postgresql {
namespace {

class engine final : public sql::engine {
 public:
  engine(std::string_view rest, const options& user)
      : user_{user}, source_{rest}, sampler_{source_, user} {}

  [[nodiscard]] std::string_view name() const override { return "postgresql"; }
  [[nodiscard]] const dialect& rules() const override { return postgresql_rules; }

  std::unique_ptr<sql::connection> connect() override {
    return std::make_unique<connection>(source_, sampler_, user_);
  }

  [[nodiscard]] bool has_changing_defaults() const override { return true; }
  [[nodiscard]] std::string identity() const override { return sampler_.identity(); }
  write_journal* journal() override { return &sampler_; }

  void after_fork(bool quiet) noexcept override {
    if (quiet) source_.after_fork();
  }

 private:
  const options& user_;
  exchange source_;
  sampler sampler_;
};

}  // namespace

std::unique_ptr<sql::engine> open(std::string_view rest, const engine_settings& settings) {
  return std::make_unique<engine>(rest, settings.user);
}

void install(std::string_view rest, installation change) {
  exchange source{rest};
  line only{source};
  // A stricter level would hide the work of an installer that this one waited for.
  ask(only, "SET default_transaction_isolation = 'read committed'");
  ask(only, change == installation::add ? install_script() : uninstall_script());
}

}  // namespace larder::sql::postgresql
