#pragma once

#include <larder/detail/fragment.hpp>
#include <larder/detail/function_ref.hpp>
#include <larder/export.hpp>
#include <larder/inspection.hpp>
#include <larder/options.hpp>
#include <larder/policy.hpp>
#include <larder/query.hpp>
#include <larder/stats.hpp>

#include <memory>
#include <optional>
#include <string_view>
#include <type_traits>

namespace larder {

/// A database, its pool of connections and its cache. Safe from many threads, and after `fork`.
/// A copy is another handle on the same one, which closes with its last handle or repository.
///
/// A fault of the cache never throws from a read or a write: the call goes to the database.
class LARDER_API database : public sql_runner {
 public:
  /// `url` is a SOCI connect string, such as `sqlite3://app.db`. Throws `usage_error` for a bad
  /// URL or option. A memcached server that is down is no error.
  explicit database(std::string_view url, options settings = {});

  /// Runs `body` in a transaction and returns its result. Commits on return, rolls back on a
  /// throw, and nests by savepoint. This thread's calls on the database and its repositories take
  /// part by themselves; their reads go to the database and are never stored.
  template <class Body>
  auto transact(Body&& body) const {
    using result = std::decay_t<std::invoke_result_t<Body&>>;
    if constexpr (std::is_void_v<result>) {
      run_transaction([&] { body(); });
    } else {
      std::optional<result> kept;
      run_transaction([&] { kept.emplace(body()); });
      return result{std::move(*kept)};
    }
  }

  /// Returns what `compute` returned, from the cache if nothing that it read has changed. It
  /// depends on every read that this thread makes of this database during the call. `name` must
  /// cover everything else that the result depends on.
  ///
  /// The result is a string, a scalar, a mapped struct, an optional, tuple, container or `rows` of
  /// those, or any type with nlohmann's `to_json` and `from_json`. It is not stored if `compute`
  /// throws, writes, or makes a read that cannot be cached.
  template <class Compute>
  auto remember(std::string_view name, const policy& settings, Compute&& compute) const {
    using result = std::decay_t<std::invoke_result_t<Compute&>>;
    detail::buffer request;
    request.put_text(name);
    request.append(settings.request());
    const detail::object found =
        run_remember(detail::shape_of<detail::decode_fragment<result>>(),
                     detail::layout_of<result>(), request.view(),
                     [&](detail::buffer& out) { detail::fragment<result>::write(out, compute()); });
    return *static_cast<const result*>(found.get());
  }

  template <class Compute>
  auto remember(std::string_view name, Compute&& compute) const {
    return remember(name, policy{}, compute);
  }

  /// Drops all entries in a named namespace, in constant time. Throws `cache_error` unless every
  /// memcached server confirmed it.
  void invalidate_namespace(std::string_view name) const;

  /// Drop a table's entries, or all, in every process. Writes never need these. They commit to the
  /// database without changing its data, so they need the right to write.
  void invalidate_table(std::string_view table) const;
  void invalidate_all() const;

  /// While caching is off, every read goes to the database. Writes still invalidate, so other
  /// processes stay right and it can be turned on again at any time.
  void set_caching(bool on) const;

  [[nodiscard]] statistics stats() const;

  /// Asks the servers and the database, and changes nothing.
  [[nodiscard]] cache_status status() const;

  /// Cuts a script into statements as this database's engine would. The views point into `sql`.
  [[nodiscard]] script split(std::string_view sql) const;

  /// For larder's own adapters.
  [[nodiscard]] const std::shared_ptr<core::context>& context() const { return context_; }

 private:
  void run_transaction(detail::function_ref<void()> body) const;
  [[nodiscard]] detail::object run_remember(
      const detail::shape& form, std::string_view layout, std::string_view request,
      detail::function_ref<void(detail::buffer&)> compute) const;

  std::shared_ptr<core::context> context_;
};

/// One connection that shares the database's cache. `BEGIN`, `SAVEPOINT`, settings and temporary
/// tables work as typed and reach nobody else. For one thread at a time. Closing it rolls back.
class LARDER_API session : public sql_runner {
 public:
  explicit session(const database& db);

  [[nodiscard]] bool in_transaction() const;

 private:
  std::shared_ptr<core::conversation> conversation_;
};

}  // namespace larder
