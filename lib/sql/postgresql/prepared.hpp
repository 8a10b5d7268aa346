#pragma once

#include <larder/value.hpp>

#include "sql/postgresql/line.hpp"
#include "sql/postgresql/pipeline.hpp"
#include "sql/postgresql/wording.hpp"

#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace larder::sql::postgresql {

/// One statement on one line. The server infers the types of its parameters. Where one of those
/// would not do for an argument (1.5 for an integer, a blob for text), the statement is prepared
/// again with the argument's own type, as if that were a constant.
class prepared {
 public:
  struct form {
    std::string name;
    std::vector<Oid> types;

    /// Other types may choose other functions, so each form is judged before its rows are stored.
    std::optional<bool> is_cacheable{};
  };

  struct binding {
    form* chosen = nullptr;  ///< Null for a statement that is sent as text each time.
    std::vector<parameter> parameters{};
  };

  prepared(line& on, const statement& sql, const routines& code);
  prepared(const prepared&) = delete;
  prepared& operator=(const prepared&) = delete;
  ~prepared();

  /// Null if the types depend on the arguments, as in `? + ?`. Throws if the SQL is wrong.
  form* inferred();

  /// Prepares what it must, and runs nothing.
  binding bind(std::string_view arguments);

  std::size_t send(pipeline& commands, const binding& bound) const;

  /// Whether the server holds something that a schema change may have outdated.
  [[nodiscard]] bool is_on_server() const { return !forms_.empty(); }

  const wording words;

  /// The tables that it wrote last time, whose fences can then be taken in the same round trip.
  std::vector<Oid> last_written;

 private:
  /// Null if the server finds no operator or function for these types, unless `must`.
  form* form_for(const std::vector<Oid>& given, bool must);
  form* choose_form(std::span<const value> values);
  result try_prepare(const std::string& name, std::span<const Oid> given, bool must);

  line& line_;
  bool is_sent_as_text_;
  std::map<std::vector<Oid>, std::optional<form>> forms_;  // by the types that were asked for
  form* inferred_ = nullptr;
};

}  // namespace larder::sql::postgresql
