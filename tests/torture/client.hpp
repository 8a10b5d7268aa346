#pragma once

#include <larder/larder.hpp>
#include <larder/soci.hpp>

#include "torture/board.hpp"
#include "torture/checker.hpp"
#include "torture/dice.hpp"
#include "torture/rows.hpp"

#include <string_view>

namespace torture {

/// What one thread of a worker reads and writes with.
struct client {
  board& shared;
  own_writes& own;
  const int holder;
  const larder::database& db;
  const larder::repository<item>& items;
  dice luck;
  larder::session session{db};
  soci::session drop_in{larder::backend(db), ""};

  /// Whether to be killed in the next fill of a fragment, holding its lease.
  bool dies_filling = false;

  [[nodiscard]] checker check(std::string_view name, question asked) const {
    return {shared, &own, name, asked};
  }
};

/// One checked read, through any interface.
void read_something(client& self);

/// One write through any interface, or none if the rows that it chose are being written.
void write_something(client& self);

/// Redefines the view `edition`.
void change_schema(client& self);

}  // namespace torture
